#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/time.hpp"

namespace millrace::sqs {

struct MessageAttribute {
  /// `String`, `Number` or `Binary`, with an optional `.label`.
  std::string data_type;
  /// Raw bytes when binary, never base64.
  std::string value;

  bool is_binary() const { return data_type.starts_with("Binary"); }
  bool operator==(const MessageAttribute&) const = default;
};

/// Sorted by name, as their digest needs.
using MessageAttributes = std::map<std::string, MessageAttribute, std::less<>>;

struct OutgoingMessage {
  std::string body;
  MessageAttributes attributes;
  /// Only `AWSTraceHeader` can be set.
  MessageAttributes system_attributes;
  std::optional<int> delay_seconds;
  std::optional<std::string> group_id;
  std::optional<std::string> dedup_id;
};

struct SendReceipt {
  std::string message_id;
  std::string md5_of_body;
  // Each of these is empty where it does not apply.
  std::string md5_of_attributes;
  std::string md5_of_system_attributes;
  std::string sequence_number;
};

/// What SQS knows of a message. What was not asked for, or does not apply, is empty.
struct SystemAttributes {
  std::string sender_id;
  std::optional<WallTime> sent_at;
  std::optional<WallTime> first_received_at;
  std::optional<int> receive_count;
  std::string group_id;
  std::string dedup_id;
  std::string sequence_number;
  std::string trace_header;
  std::string dead_letter_source_arn;
};

struct ReceivedMessage {
  std::string message_id;
  std::string receipt_handle;
  std::string body;
  std::string md5_of_body;
  MessageAttributes attributes;
  std::string md5_of_attributes;
  SystemAttributes system;
};

/// The size that SQS's limits count: the body, and each attribute's name, type and value.
std::size_t message_size(std::string_view body, const MessageAttributes& attributes);

/// Lower-case hex; empty for no attributes.
std::string md5_of_attributes(const MessageAttributes& attributes);

}  // namespace millrace::sqs
