#include "broker/http/replies.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "sqs/errors.hpp"
#include "sqs/wire/json.hpp"
#include "sqs/wire/query.hpp"
#include "sqs/wire/shapes.hpp"

namespace millrace::broker {

namespace wire = sqs::wire;

Replies::Replies(const net::HttpRequest& request, Random& random) : request_id_(format_uuid(random.uuid())) {
  const std::string_view content_type = net::find_header(request.headers, "Content-Type").value_or("");
  if (equal_ignoring_case(trim(content_type.substr(0, content_type.find(';'))), wire::json_content_type)) {
    protocol_ = Protocol::json;
  } else if (net::find_header(request.headers, "Accept").value_or("").starts_with("application/json")) {
    protocol_ = Protocol::query_accepting_json;
  }
}

net::HttpResponse Replies::respond(int status, std::string_view content_type, std::string body) const {
  net::HttpResponse response{.status = status, .body = std::move(body)};
  response.headers.reserve(2);
  response.headers.emplace_back("x-amzn-RequestId", request_id_);
  response.headers.emplace_back("Content-Type", content_type);
  return response;
}

template <class Content>
net::HttpResponse Replies::respond_to_query(int status, const Content& content) const {
  if (protocol_ == Protocol::query) return respond(status, "text/xml", wire::write_xml(content));
  return respond(status, "application/json", wire::write_query_json(content));
}

net::HttpResponse Replies::success(std::string_view action, const wire::Description& result) const {
  if (is_query()) return respond_to_query(200, wire::QueryReply{action, request_id_, result});
  return respond(200, wire::json_content_type, result ? wire::write_json(result) : "");
}

net::HttpResponse Replies::failure(const Error& error) const {
  const sqs::ErrorCode* code = sqs::find_error_code(error.aws_code);
  std::string message = error.message;
  if (code == nullptr) {
    code = sqs::find_error_code(error.type == ErrorType::cancelled ? "ServiceUnavailable" : "InternalFailure");
    message = error.describe();
  }
  const std::string_view party = code->http_status < 500 ? "Sender" : "Receiver";
  if (is_query()) {
    if (code == sqs::find_error_code("QueueDoesNotExist")) {
      message = "The specified queue does not exist for this wsdl version.";
    }
    return respond_to_query(code->http_status, wire::QueryError{party, code->query_code, message, request_id_});
  }
  const wire::Fault fault{std::string(code->json_type), std::move(message)};
  net::HttpResponse response = respond(code->http_status, wire::json_content_type, wire::write_json(showing(fault)));
  response.headers.emplace_back("x-amzn-query-error", fmt::format("{};{}", code->query_code, party));
  return response;
}

net::HttpResponse Replies::unknown_operation() const {
  return respond(404, "text/xml", "<UnknownOperationException/>\n");
}

}  // namespace millrace::broker
