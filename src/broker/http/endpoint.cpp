#include "broker/http/endpoint.hpp"

#include <fmt/core.h>

#include "base/log.hpp"
#include "broker/http/actions.hpp"
#include "net/cross_site.hpp"
#include "sqs/errors.hpp"

namespace millrace::broker {

Task<net::HttpResponse> Endpoint::answer(net::HttpRequest& request) {
  const Replies replies(request, loop_.random());
  try {
    admit(request);
    Call call(request, replies, options_.tls);
    if (call.action().empty()) co_return replies.unknown_operation();
    const Action* action = find_action(call.action());
    if (action == nullptr || (action->root_only && call.is_query_at_a_queue())) {
      throw sqs::make_error("InvalidAction",
                            fmt::format("The action {} is not valid for this endpoint.", call.action()));
    }
    co_return co_await action->perform(broker_, call);
  } catch (...) {
    const Error error = to_error(std::current_exception());
    if (error.type == ErrorType::internal) log::error("the broker failed a request: {}", error.describe());
    co_return replies.failure(error);
  }
}

net::HttpResponse Endpoint::refuse(const net::HttpRequest& request, int status, std::string_view reason) {
  std::string_view code = "MalformedInput";
  if (status == 413) code = "InvalidParameterValue";
  if (status == 408) code = "RequestTimeout";
  if (status >= 500) code = status == 503 ? "ServiceUnavailable" : "InternalFailure";
  net::HttpResponse response = Replies(request, loop_.random()).failure(sqs::make_error(code, std::string(reason)));
  response.status = status;
  return response;
}

void Endpoint::admit(const net::HttpRequest& request) {
  if (options_.access_keys.empty()) {
    if (!net::is_from_another_site(request)) return;
    throw sqs::make_error("AccessDenied", "This broker does not take requests from web pages on other sites.");
  }
  const auto secret_of = [this](std::string_view id) -> std::optional<std::string> {
    const auto found = options_.access_keys.find(id);
    return found == options_.access_keys.end() ? std::nullopt : std::optional(found->second);
  };
  std::optional<aws::SignatureFault> fault = signer_.verify(request, "sqs", secret_of, loop_.wall_time());
  if (!fault) return;
  // Unlike most of AWS, SQS takes an unsigned request for an anonymous caller's.
  const bool is_unsigned = fault->code == "MissingAuthenticationToken";
  throw sqs::make_error(is_unsigned ? "AccessDenied" : fault->code, std::move(fault->message));
}

}  // namespace millrace::broker
