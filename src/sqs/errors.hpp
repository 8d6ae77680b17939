#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace millrace::sqs {

/// One of SQS's errors: how each protocol spells it, and what it means to a person.
struct ErrorCode {
  /// `com.amazonaws.sqs#QueueDoesNotExist`
  std::string_view json_type;
  /// `AWS.SimpleQueueService.NonExistentQueue`; an Error's `aws_code`.
  std::string_view query_code;
  int http_status;
  ErrorType type;
  /// Empty where the type's usual solution fits.
  std::string_view solution;
};

std::span<const ErrorCode> error_codes();
/// By query code or JSON type, with or without its namespace. Null if it is unknown.
const ErrorCode* find_error_code(std::string_view code);

/// `make_error("QueueDoesNotExist", "The specified queue does not exist.")`
Error make_error(std::string_view code, std::string message);

}  // namespace millrace::sqs
