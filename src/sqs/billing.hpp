#pragma once

#include <algorithm>
#include <cstdint>

#include "sqs/message.hpp"

namespace millrace::sqs {

/// What AWS bills for one call that carries these messages: a request for each 64 KB.
template <class Messages>
std::uint64_t billed_units_of(const Messages& messages) {
  constexpr std::size_t unit_bytes = 65'536;
  std::size_t bytes = 0;
  for (const auto& message : messages) bytes += message_size(message.body, message.attributes);
  return std::max<std::size_t>(1, (bytes + unit_bytes - 1) / unit_bytes);
}

}  // namespace millrace::sqs
