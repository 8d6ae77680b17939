#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

namespace millrace {

using Md5 = std::array<char, 16>;

/// The digest of each text. One digest is a chain of steps that wait for each other, so a batch of messages is hashed
/// side by side in vector registers, several times faster than one after another. OpenSSL has no call for that.
std::vector<Md5> md5_of_each(std::span<const std::string_view> texts);

template <class Messages>
std::vector<Md5> md5_of_bodies(const Messages& messages) {
  std::vector<std::string_view> bodies;
  bodies.reserve(messages.size());
  for (const auto& message : messages) bodies.emplace_back(message.body);
  return md5_of_each(bodies);
}

inline std::string_view bytes_of(const Md5& digest) {
  return {digest.data(), digest.size()};
}

}  // namespace millrace
