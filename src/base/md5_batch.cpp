#include "base/md5_batch.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "base/digest.hpp"

namespace millrace {
namespace {

constexpr std::size_t md5_lanes = 16;
constexpr std::size_t md5_block_bytes = 64;

/// One word of each text.
using LaneWords [[gnu::vector_size(md5_lanes * sizeof(std::uint32_t))]] = std::uint32_t;

struct alignas(sizeof(LaneWords)) Md5Lanes {
  std::array<LaneWords, 4> state{LaneWords{} + 0x67452301U, LaneWords{} + 0xEFCDAB89U, LaneWords{} + 0x98BADCFEU,
                                 LaneWords{} + 0x10325476U};
  std::array<LaneWords, 16> block{};
};

/// RFC 1321, section 3.4. The loader picks a clone before ThreadSanitizer has started, which that cannot bear.
#if defined(__x86_64__) && !defined(MILLRACE_THREAD_SANITIZER)
[[gnu::target_clones("avx512f", "avx2", "default")]]
#endif
void absorb_block(Md5Lanes& lanes, const std::array<std::uint32_t, 64>& sines) {
  constexpr std::array<unsigned, 16> shifts{7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
  LaneWords a = lanes.state[0];
  LaneWords b = lanes.state[1];
  LaneWords c = lanes.state[2];
  LaneWords d = lanes.state[3];
#pragma GCC unroll 64
  for (std::size_t step = 0; step < 64; ++step) {
    LaneWords sum = a + sines[step];
    switch (step / 16) {
      case 0: sum += lanes.block[step] + (d ^ (b & (c ^ d))); break;
      case 1: sum += lanes.block[(5 * step + 1) % 16] + (c ^ (d & (b ^ c))); break;
      case 2: sum += lanes.block[(3 * step + 5) % 16] + (b ^ c ^ d); break;
      default: sum += lanes.block[7 * step % 16] + (c ^ (b | ~d));
    }
    const unsigned shift = shifts[step / 16 * 4 + step % 4];
    a = d;
    d = c;
    c = b;
    b += sum << shift | sum >> (32 - shift);
  }
  lanes.state[0] += a;
  lanes.state[1] += b;
  lanes.state[2] += c;
  lanes.state[3] += d;
}

std::array<std::uint32_t, 64> md5_sines() {
  std::array<std::uint32_t, 64> sines{};
  for (int step = 0; step < 64; ++step) sines[step] = static_cast<std::uint32_t>(std::abs(std::sin(step + 1)) * 0x1p32);
  return sines;
}

/// A text is followed by a marker byte, zeros and its length in bits.
std::size_t last_block_of(std::string_view text) {
  return (text.size() + sizeof(std::uint64_t)) / md5_block_bytes;
}

void load_block(Md5Lanes& lanes, std::size_t lane, std::string_view text, std::size_t block) {
  const std::size_t start = block * md5_block_bytes;
  std::array<char, md5_block_bytes> bytes{};
  if (start + bytes.size() <= text.size()) {
    std::memcpy(bytes.data(), &text[start], bytes.size());
  } else {
    if (start <= text.size()) bytes[text.copy(bytes.data(), bytes.size(), start)] = '\x80';
    const std::uint64_t bits = text.size() * 8;
    if (block == last_block_of(text)) std::memcpy(&bytes[bytes.size() - sizeof bits], &bits, sizeof bits);
  }
  // Through bytes, since assigning one element of a vector rewrites all of them.
  for (std::size_t word = 0; word < lanes.block.size(); ++word) {
    std::memcpy(reinterpret_cast<char*>(&lanes.block[word]) + 4 * lane, &bytes[4 * word], 4);
  }
}

void hash_side_by_side(std::span<const std::string_view> texts, std::size_t last_block, std::span<Md5> digests) {
  static const std::array<std::uint32_t, 64> sines = md5_sines();
  Md5Lanes lanes;
  for (std::size_t block = 0; block <= last_block; ++block) {
    for (std::size_t lane = 0; lane < texts.size(); ++lane) {
      if (block <= last_block_of(texts[lane])) load_block(lanes, lane, texts[lane], block);
    }
    absorb_block(lanes, sines);
    for (std::size_t lane = 0; lane < texts.size(); ++lane) {
      if (block != last_block_of(texts[lane])) continue;
      const auto& [a, b, c, d] = lanes.state;
      digests[lane] = std::bit_cast<Md5>(std::array<std::uint32_t, 4>{a[lane], b[lane], c[lane], d[lane]});
    }
  }
}

}  // namespace

std::vector<Md5> md5_of_each(std::span<const std::string_view> texts) {
  std::vector<Md5> digests(texts.size());
  std::size_t longest = 0;
  std::size_t total = 0;
  for (const std::string_view text : texts) {
    longest = std::max(longest, last_block_of(text));
    total += last_block_of(text) + 1;
  }
  // Every lane runs for as long as the longest, so most of the work must be in the others.
  if (total >= 3 * (longest + 1) && texts.size() <= md5_lanes && std::endian::native == std::endian::little) {
    hash_side_by_side(texts, longest, digests);
  } else {
    for (std::size_t index = 0; index < texts.size(); ++index)
      std::ranges::copy(md5(texts[index]), digests[index].begin());
  }
  return digests;
}

}  // namespace millrace
