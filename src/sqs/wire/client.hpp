#pragma once

#include <span>

#include "sqs/wire/json.hpp"
#include "sqs/wire/shapes.hpp"

/// The client's side of the JSON protocol: it writes requests, and reads replies and errors.
namespace millrace::sqs::wire {

/// `write_request(QueueUrl{url})`
template <class Request>
std::string write_request(const Request& request) {
  return write_json(showing(request));
}

/// Throws a `corrupt_reply` Error if `body` is not of the shape.
void read_reply_into(std::string& body, const Description& description);

/// `read_reply<Messages>(std::move(body)).messages`
template <class Reply>
Reply read_reply(std::string body) {
  Reply reply;
  read_reply_into(body, filling(reply));
  return reply;
}

// The three batch actions. Entries are numbered here, and results are matched by that number: one that the reply leaves
// out has failed, through no fault of the sender.
std::string write_send_batch(std::string_view queue_url, std::span<const OutgoingMessage> batch);
std::string write_delete_batch(std::string_view queue_url, std::span<const std::string> handles);
std::string write_visibility_batch(std::string_view queue_url, std::span<const VisibilityChange> changes);
std::vector<SendOutcome> read_send_outcomes(std::string body, std::size_t entries);
EntryOutcomes read_entry_outcomes(std::string body, std::size_t entries);

/// The failure that a reply other than 200 stands for, whatever its body is.
/// `query_error` is its `x-amzn-query-error` header, or empty.
Error read_error(int status, std::string_view query_error, std::string body);

}  // namespace millrace::sqs::wire
