#pragma once

#include "net/url.hpp"
#include "sqs/wire/fields.hpp"

/// AWS's older Query protocol, on the server's side: a form comes in, and XML goes out.
namespace millrace::sqs::wire {

/// Takes the values that it reads out of `form`, and ignores unknown ones. Throws `malformed`.
void read_query(net::FormFields& form, const Description& description);

struct QueryReply {
  std::string_view action;
  std::string_view request_id;
  /// Empty for an action that has no result.
  const Description& result;
};

struct QueryError {
  /// `Sender` or `Receiver`.
  std::string_view party;
  std::string_view code;
  std::string_view message;
  std::string_view request_id;
};

std::string write_xml(const QueryReply& reply);
std::string write_xml(const QueryError& error);
// What `Accept: application/json` gives instead. It is not the JSON protocol: it keeps the structure of the XML.
std::string write_query_json(const QueryReply& reply);
std::string write_query_json(const QueryError& error);

}  // namespace millrace::sqs::wire
