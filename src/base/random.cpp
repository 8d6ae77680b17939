#include "base/random.hpp"

#include <cstring>
#include <random>

#include <openssl/rand.h>

#include "base/digest.hpp"
#include "base/error.hpp"

namespace millrace {

struct Random::Engine {
  explicit Engine(auto& seed) : generator(seed) {}
  std::mt19937_64 generator;
};

Random::Random() {
  const std::string entropy = secret_token();
  std::seed_seq seed(entropy.begin(), entropy.end());
  engine_ = std::make_unique<Engine>(seed);
}

Random::Random(std::uint64_t seed) : engine_(std::make_unique<Engine>(seed)) {}

Random::Random(Random&&) noexcept = default;
Random::~Random() = default;

std::uint64_t Random::next() {
  return engine_->generator();
}

double Random::fraction() {
  return static_cast<double>(next() >> 11U) * 0x1p-53;
}

Duration Random::between(Duration low, Duration high) {
  return low + std::chrono::duration_cast<Duration>((high - low) * fraction());
}

Uuid Random::uuid() {
  const std::array<std::uint64_t, 2> bits{next(), next()};
  Uuid id{};
  std::memcpy(id.data(), bits.data(), id.size());
  id[6] = (id[6] & 0x0FU) | 0x40U;  // Version 4
  id[8] = (id[8] & 0x3FU) | 0x80U;  // RFC 4122 variant
  return id;
}

std::string format_uuid(const Uuid& uuid) {
  constexpr std::string_view digits = "0123456789abcdef";
  constexpr std::array<std::size_t, 16> places{0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34};
  std::string text(36, '-');
  for (std::size_t index = 0; index < places.size(); ++index) {
    text[places[index]] = digits[uuid[index] >> 4U];
    text[places[index] + 1] = digits[uuid[index] & 0x0FU];
  }
  return text;
}

std::string secret_token() {
  std::array<unsigned char, 16> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) throw Error(ErrorType::internal, "the system has no random source");
  return to_hex({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace millrace
