#include "base/error.hpp"

#include <fmt/core.h>

namespace millrace {
namespace {

struct Category {
  std::string_view name;
  std::string_view solution;
};

Category category_of(ErrorType type) {
  switch (type) {
    case ErrorType::auth: return {"Auth Error", "Check the connection's credentials and region."};
    case ErrorType::access_denied: return {"Access Denied", "Grant the permissions that `millrace iam-policy` prints."};
    case ErrorType::queue_not_found:
      return {"Queue Not Found", "Check the queue's name, region and account, or create it with `millrace apply`."};
    case ErrorType::queue_conflict: return {"Queue Conflict", "Match the queue's settings, or try again in a minute."};
    case ErrorType::not_found: return {"Not Found", "Check the name, and that it still exists."};
    case ErrorType::invalid_request: return {"Invalid Request", "Correct the value that the message names."};
    case ErrorType::invalid_message:
      return {"Invalid Message", "Remove the characters that SQS forbids, or use base64."};
    case ErrorType::message_too_large: return {"Message Too Large", "Split the message, or send its body through S3."};
    case ErrorType::invalid_receipt_handle:
      return {"Invalid Receipt Handle", "Use the handle of the latest receive, before its visibility timeout ends."};
    case ErrorType::encryption: return {"Encryption Error", "Check that the queue's KMS key is enabled and allowed."};
    case ErrorType::throttled: return {"Throttled", "Lower the rate, or raise the service's quota."};
    case ErrorType::unavailable: return {"Service Unavailable", "Try again later, and check the service's health."};
    case ErrorType::network: return {"Network Error", "Check the address, and that the service is running."};
    case ErrorType::tls: return {"TLS Error", "Check the host name, and that its certificate's issuer is trusted."};
    case ErrorType::timeout: return {"Timeout", "Check the service, or raise the timeout."};
    case ErrorType::corrupt_reply: return {"Corrupt Reply", "Check the endpoint and any proxy in front of it."};
    case ErrorType::http: return {"HTTP Error", "Check the step's URL, method, headers and body."};
    case ErrorType::decode: return {"Decode Error", "Correct the sender, or choose the `encoding` that fits."};
    case ErrorType::script: return {"Script Error", "Correct the script or the message."};
    case ErrorType::script_timeout:
      return {"Script Timeout", "Look for an endless loop, or raise the step's `timeout`."};
    case ErrorType::worker: return {"Worker Error", "Check the worker's command and its standard error."};
    case ErrorType::failed: return {"Failed", "See the reason that the pipeline gave."};
    case ErrorType::limit: return {"Limit Exceeded", "Make the input smaller."};
    case ErrorType::configuration: return {"Configuration Error", "Correct the setting that the message names."};
    case ErrorType::storage: return {"Storage Error", "Check the data folder's free space and permissions."};
    case ErrorType::cancelled: return {"Cancelled", "Try again."};
    case ErrorType::internal: break;
  }
  return {"Internal Error", "Please report this as a bug in Millrace."};
}

}  // namespace

std::string_view name_of(ErrorType type) {
  return category_of(type).name;
}

Error::Error(ErrorType category, std::string text, std::string fix, std::string code)
    : type(category),
      message(std::move(text)),
      solution(fix.empty() ? std::string(category_of(category).solution) : std::move(fix)),
      aws_code(std::move(code)) {}

std::string Error::describe() const {
  return fmt::format("{}: {}{} {}", name_of(type), message, message.ends_with('.') ? "" : ".", solution);
}

bool Error::is_outage() const {
  return type == ErrorType::throttled || type == ErrorType::unavailable || type == ErrorType::network ||
         type == ErrorType::timeout;
}

Error to_error(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const Error& error) {
    return error;
  } catch (const std::exception& other) {
    return {ErrorType::internal, other.what()};
  }
}

}  // namespace millrace
