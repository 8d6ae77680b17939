#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sqs/message.hpp"

// How Amazon's extended clients send a body that is kept in S3.
namespace millrace::codec {

struct PayloadPointer {
  std::string bucket;
  std::string key;
};

/// Nothing unless the attributes mark `body` as a pointer; a decode Error if they do and it is not one.
std::optional<PayloadPointer> read_pointer(std::string_view body, const sqs::MessageAttributes& attributes);
bool has_pointer_mark(const sqs::MessageAttributes& attributes);
void remove_pointer_mark(sqs::MessageAttributes& attributes);

/// Puts the pointer in place of the body, which it returns, and adds the mark.
std::string replace_with_pointer(sqs::OutgoingMessage& message, const PayloadPointer& pointer);

}  // namespace millrace::codec
