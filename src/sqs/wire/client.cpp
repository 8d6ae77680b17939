#include "sqs/wire/client.hpp"

#include <fmt/core.h>

#include "aws/service_error.hpp"
#include "base/text.hpp"
#include "sqs/errors.hpp"

namespace millrace::sqs::wire {
namespace {

/// Writes what a Batch would, with no copy of the entries.
std::string write_batch(std::string_view queue_url, std::size_t size, const Fields::DescribeItem& describe_entry) {
  QueueUrl queue{std::string(queue_url)};
  return write_json([&](Fields& fields) {
    describe(fields, queue);
    fields.list({"Entries"}, size, [&](Fields& entry, std::size_t index) {
      std::string id = std::to_string(index);
      entry.text("Id", id);
      describe_entry(entry, index);
    });
  });
}

/// For a code that we do not know, or none.
ErrorType type_of_status(int status) {
  if (status == 429) return ErrorType::throttled;
  if (status == 408 || status >= 500) return ErrorType::unavailable;
  if (status == 401) return ErrorType::auth;
  if (status == 403) return ErrorType::access_denied;
  if (status == 413) return ErrorType::message_too_large;
  return ErrorType::invalid_request;
}

EntryFailure failure_of_entry(FailedEntry& entry) {
  Error error = make_error(entry.code, entry.message.empty() ? entry.code : std::move(entry.message));
  if (!entry.sender_fault && find_error_code(entry.code) == nullptr) {
    error = Error(ErrorType::unavailable, std::move(error.message), {}, entry.code);
  }
  return {entry.sender_fault, std::move(error)};
}

}  // namespace

void read_reply_into(std::string& body, const Description& description) {
  try {
    read_json(body, description);
  } catch (const Error& error) {
    throw Error(ErrorType::corrupt_reply, "the reply is not SQS's. " + error.message);
  }
}

std::string write_send_batch(std::string_view queue_url, std::span<const OutgoingMessage> batch) {
  return write_batch(queue_url, batch.size(), [&](Fields& entry, std::size_t index) { showing(batch[index])(entry); });
}

std::string write_delete_batch(std::string_view queue_url, std::span<const std::string> handles) {
  return write_batch(queue_url, handles.size(),
                     [&](Fields& entry, std::size_t index) { showing(handles[index])(entry); });
}

std::string write_visibility_batch(std::string_view queue_url, std::span<const VisibilityChange> changes) {
  return write_batch(queue_url, changes.size(), [&](Fields& entry, std::size_t index) {
    VisibilityEntry change{changes[index].receipt_handle, changes[index].timeout_seconds};
    describe(entry, change);
  });
}

std::vector<SendOutcome> read_send_outcomes(std::string body, std::size_t entries) {
  auto result = read_reply<BatchResult>(std::move(body));
  std::vector<SendOutcome> outcomes(entries);
  std::vector<bool> answered(entries);
  const auto outcome_of = [&](const std::string& id) -> SendOutcome* {
    const std::size_t index = parse_number<std::size_t>(id).value_or(entries);
    if (index >= entries) return nullptr;
    answered[index] = true;
    return &outcomes[index];
  };
  for (SucceededEntry& entry : result.successful) {
    if (SendOutcome* outcome = outcome_of(entry.id)) outcome->receipt = std::move(entry.receipt);
  }
  for (FailedEntry& entry : result.failed) {
    if (SendOutcome* outcome = outcome_of(entry.id)) outcome->failure = failure_of_entry(entry);
  }
  for (std::size_t index = 0; index < entries; ++index) {
    if (answered[index]) continue;
    outcomes[index].failure = {false, Error(ErrorType::corrupt_reply, "the reply to a batch left out an entry")};
  }
  return outcomes;
}

EntryOutcomes read_entry_outcomes(std::string body, std::size_t entries) {
  EntryOutcomes outcomes;
  outcomes.reserve(entries);
  for (SendOutcome& outcome : read_send_outcomes(std::move(body), entries)) {
    outcomes.push_back(std::move(outcome.failure));
  }
  return outcomes;
}

Error read_error(int status, std::string_view query_error, std::string body) {
  Fault fault;
  try {
    read_json(body, filling(fault));
  } catch (const Error&) {
    fault = {};  // A proxy's page, say. Its text could be anything, so none of it is shown.
  }
  std::string message = std::move(fault.message.empty() ? fault.capitalised_message : fault.message);
  if (message.empty()) message = fmt::format("the endpoint answered with HTTP status {}", status);

  const std::string_view query_code = query_error.substr(0, query_error.find(';'));
  const std::string_view type = std::string_view(fault.type).substr(fault.type.find('#') + 1);
  // What checks signatures in front of an endpoint may answer in XML, whatever the request's protocol.
  const std::string xml_code = type.empty() ? aws::xml_text(body, "Code") : "";
  for (const std::string_view code : {query_code, type, std::string_view(xml_code)}) {
    if (find_error_code(code) != nullptr) return make_error(code, std::move(message));
  }
  return {type_of_status(status), std::move(message), {}, std::string(query_code.empty() ? type : query_code)};
}

}  // namespace millrace::sqs::wire
