#include "broker/queue/receipt_handle.hpp"

#include <array>
#include <bit>
#include <cstring>

#include <xxhash.h>

#include "base/digest.hpp"

namespace millrace::broker {
namespace {

/// As AWS's begin.
constexpr std::string_view handle_prefix = "AQEB";

/// A check, then the position and the receive count, each masked with it so that nobody comes to rely on them.
using HandleWords = std::array<std::uint64_t, 3>;

std::uint64_t handle_check(QueueId queue, Position position, std::uint64_t receive_count) {
  const std::array words{position, receive_count};
  return XXH3_64bits_withSeed(words.data(), sizeof words, queue);
}

}  // namespace

std::string encode_handle(QueueId queue, Receipt receipt) {
  const std::uint64_t check = handle_check(queue, receipt.position, receipt.receive_count);
  const HandleWords words{check, receipt.position ^ check, receipt.receive_count ^ check};
  const auto bytes = std::bit_cast<std::array<char, sizeof words>>(words);
  return std::string(handle_prefix) + to_base64({bytes.data(), bytes.size()});
}

std::optional<Receipt> decode_handle(QueueId queue, std::string_view handle) {
  if (!handle.starts_with(handle_prefix)) return std::nullopt;
  const std::optional<std::string> bytes = from_base64(handle.substr(handle_prefix.size()));
  if (!bytes || bytes->size() != sizeof(HandleWords)) return std::nullopt;
  HandleWords words;
  std::memcpy(&words, bytes->data(), sizeof words);
  const auto [check, position, receive_count] = words;
  if (check != handle_check(queue, position ^ check, receive_count ^ check)) return std::nullopt;
  return Receipt{position ^ check, static_cast<std::uint32_t>(receive_count ^ check)};
}

}  // namespace millrace::broker
