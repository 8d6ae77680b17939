#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>

#include "base/time.hpp"

namespace millrace {

using Uuid = std::array<std::uint8_t, 16>;

/// Numbers for jitter and ids, repeatable from a seed. Not for secrets.
class Random {
 public:
  /// Seeded by the operating system.
  Random();
  explicit Random(std::uint64_t seed);
  Random(Random&&) noexcept;
  ~Random();

  std::uint64_t next();
  /// From 0 up to, and not including, 1.
  double fraction();
  Duration between(Duration low, Duration high);
  Uuid uuid();

 private:
  struct Engine;
  std::unique_ptr<Engine> engine_;
};

std::string format_uuid(const Uuid& uuid);

/// 128 unguessable bits, as hex.
std::string secret_token();

}  // namespace millrace
