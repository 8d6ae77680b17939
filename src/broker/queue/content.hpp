#pragma once

#include <string>
#include <string_view>

#include "base/random.hpp"
#include "sqs/message.hpp"

namespace millrace::broker {

/// The part of a message that never changes, as views of bytes held elsewhere.
struct Content {
  Uuid id{};
  WallTime sent_at;
  /// Raw bytes.
  std::string_view md5_of_body;
  std::string_view body;
  /// As `encode_attributes` gives them.
  std::string_view attributes;
  std::string_view dedup_id;
  std::string_view trace_header;
  std::string_view dead_letter_source_arn;

  /// Reads the one at the start of `bytes`.
  static Content decode(std::string_view bytes);
  void append_to(std::string& out) const;
  std::size_t encoded_size() const;
};

std::string encode_attributes(const sqs::MessageAttributes& attributes);
sqs::MessageAttributes decode_attributes(std::string_view bytes);

}  // namespace millrace::broker
