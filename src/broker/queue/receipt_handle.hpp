#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "broker/queue/block.hpp"

namespace millrace::broker {

/// One delivery of one message. A receipt handle spells it out, so the broker need not remember handles.
struct Receipt {
  Position position;
  std::uint32_t receive_count;

  static Receipt of(const Message& message) { return {message.position, message.receive_count}; }
  bool is_current(const Message& message) const {
    return message.state == Message::State::in_flight && message.receive_count == receive_count;
  }
};

std::string encode_handle(QueueId queue, Receipt receipt);
/// Nothing if it is garbled, or is another queue's.
std::optional<Receipt> decode_handle(QueueId queue, std::string_view handle);

}  // namespace millrace::broker
