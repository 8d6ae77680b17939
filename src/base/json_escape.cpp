#include "base/json_escape.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include <boost/endian/conversion.hpp>

namespace millrace {
namespace {

/// One byte for each bit of a mask.
constexpr std::size_t escape_block = 64;

std::uint64_t mask_of_special(const char* block) {
  std::array<unsigned char, escape_block> flags;
  for (std::size_t index = 0; index < escape_block; ++index) flags[index] = needs_json_escape(block[index]) ? 1 : 0;
  std::uint64_t mask = 0;
  for (std::size_t start = 0; start < escape_block; start += 8) {
    // The product gathers the lowest bit of each byte in its highest byte.
    mask |= boost::endian::load_little_u64(&flags[start]) * 0x0102040810204080U >> 56U << start;
  }
  return mask;
}

struct Escape {
  std::array<char, 7> letters;
  std::uint8_t size;
};

constexpr std::array<Escape, 128> escapes = [] {
  constexpr std::string_view digits = "0123456789abcdef";
  constexpr std::string_view named = "\"\\\b\f\n\r\t";
  constexpr std::string_view names = "\"\\bfnrt";
  std::array<Escape, 128> all{};
  for (std::size_t byte = 0; byte < ' '; ++byte)
    all[byte] = {{'\\', 'u', '0', '0', digits[byte / 16], digits[byte % 16]}, 6};
  for (std::size_t index = 0; index < named.size(); ++index) all[named[index]] = {{'\\', names[index]}, 2};
  return all;
}();

/// Gives the end of what it wrote. Copies of a fixed size are far quicker, so it reads and writes up to a block too
/// much.
char* write_escaped_block(char* out, const char* block) {
  constexpr std::size_t short_run = 32;
  std::size_t done = 0;
  for (std::uint64_t mask = mask_of_special(block); mask != 0; mask &= mask - 1) {
    const std::size_t place = std::countr_zero(mask);
    const Escape escape = escapes[static_cast<unsigned char>(block[place])];
    std::memcpy(out, block + done, short_run);
    if (place - done > short_run) std::memcpy(out, block + done, escape_block);
    out += place - done;
    std::memcpy(out, &escape, sizeof escape);
    out += escape.size;
    done = place + 1;
  }
  std::memcpy(out, block + done, escape_block);
  return out + escape_block - done;
}

}  // namespace

void append_json_escaped(std::string& out, std::string_view text) {
  // Most are keys and ids.
  if (text.size() <= 4 * escape_block && !needs_json_escapes(text)) {
    out += text;
    return;
  }
  // With room for the usual share of escapes, a large body is not copied as it grows.
  out.reserve(out.size() + text.size() + text.size() / 4);
  constexpr std::size_t piece_size = 32 * escape_block;
  std::array<char, piece_size + 2 * escape_block> piece;
  std::array<char, piece.size() * sizeof(Escape)> escaped;
  for (std::size_t start = 0; start < text.size(); start += piece_size) {
    const std::size_t size = text.copy(piece.data(), piece_size, start);
    std::fill_n(&piece[size], 2 * escape_block, ' ');
    char* end = escaped.data();
    std::size_t done = 0;
    for (; done < size; done += escape_block) end = write_escaped_block(end, &piece[done]);
    out.append(escaped.data(), end - (done - size));
  }
}

}  // namespace millrace
