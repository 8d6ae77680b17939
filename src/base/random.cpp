#include "base/random.hpp"

#include <cstring>
#include <random>

#include <openssl/rand.h>

#include "base/digest.hpp"
#include "base/error.hpp"

namespace millrace {

struct Random::Engine {
  std::mt19937_64 generator;
};

Random::Random() : engine_(std::make_unique<Engine>()) {
  const std::string entropy = secret_token();
  std::seed_seq seed(entropy.begin(), entropy.end());
  engine_->generator.seed(seed);
}

Random::Random(std::uint64_t seed) : engine_(std::make_unique<Engine>()) {
  engine_->generator.seed(seed);
}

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
  std::string text;
  text.reserve(36);
  std::size_t start = 0;
  for (const std::size_t length : {4, 2, 2, 2, 6}) {
    if (start > 0) text += '-';
    text += to_hex({reinterpret_cast<const char*>(uuid.data()) + start, length});
    start += length;
  }
  return text;
}

std::string secret_token() {
  std::array<unsigned char, 16> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) throw Error(ErrorType::internal, "the system has no random source");
  return to_hex({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace millrace
