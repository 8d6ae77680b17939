#include "base/md5_batch.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "base/digest.hpp"

namespace millrace {
namespace {

/// A vector wider than the processor's goes through memory, so there are two that fit AVX2, whose steps overlap.
constexpr std::size_t vector_lanes = 8;
constexpr std::size_t md5_lanes = 2 * vector_lanes;
constexpr std::size_t md5_block_bytes = 64;

/// One word of each text.
using LaneWords [[gnu::vector_size(vector_lanes * sizeof(std::uint32_t))]] = std::uint32_t;

struct alignas(sizeof(LaneWords)) Md5Lanes {
  std::array<LaneWords, 4> state{LaneWords{} + 0x67452301U, LaneWords{} + 0xEFCDAB89U, LaneWords{} + 0x98BADCFEU,
                                 LaneWords{} + 0x10325476U};
  std::array<LaneWords, 16> block{};
};

/// RFC 1321, section 3.4. The loader picks a clone before ThreadSanitizer has started, which that cannot bear.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
[[gnu::target_clones("arch=x86-64-v4", "avx2", "default")]]
#endif
void absorb_block(std::array<Md5Lanes, 2>& halves, const std::array<std::uint32_t, 64>& sines) {
  constexpr std::array<unsigned, 16> shifts{7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
  std::array working{halves[0].state, halves[1].state};
#pragma GCC unroll 64
  for (std::size_t step = 0; step < 64; ++step) {
#pragma GCC unroll 2
    for (std::size_t half = 0; half < 2; ++half) {
      auto& [a, b, c, d] = working[half];
      const std::array<LaneWords, 16>& block = halves[half].block;
      LaneWords sum = a + sines[step];
      switch (step / 16) {
        case 0: sum += block[step] + (d ^ (b & (c ^ d))); break;
        case 1: sum += block[(5 * step + 1) % 16] + (c ^ (d & (b ^ c))); break;
        case 2: sum += block[(3 * step + 5) % 16] + (b ^ c ^ d); break;
        default: sum += block[7 * step % 16] + (c ^ (b | ~d));
      }
      const unsigned shift = shifts[step / 16 * 4 + step % 4];
      a = d;
      d = c;
      c = b;
      b += sum << shift | sum >> (32 - shift);
    }
  }
#pragma GCC unroll 8
  for (std::size_t word = 0; word < 8; ++word) halves[word / 4].state[word % 4] += working[word / 4][word % 4];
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
  std::array<Md5Lanes, 2> halves;
  for (std::size_t block = 0; block <= last_block; ++block) {
    for (std::size_t lane = 0; lane < texts.size(); ++lane) {
      if (block <= last_block_of(texts[lane]))
        load_block(halves[lane / vector_lanes], lane % vector_lanes, texts[lane], block);
    }
    absorb_block(halves, sines);
    for (std::size_t lane = 0; lane < texts.size(); ++lane) {
      if (block != last_block_of(texts[lane])) continue;
      const auto& [a, b, c, d] = halves[lane / vector_lanes].state;
      const std::size_t at = lane % vector_lanes;
      digests[lane] = std::bit_cast<Md5>(std::array<std::uint32_t, 4>{a[at], b[at], c[at], d[at]});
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
