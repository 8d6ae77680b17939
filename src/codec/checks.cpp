#include "codec/checks.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "codec/codec.hpp"
#include "codec/lines.hpp"

namespace millrace::codec {

std::string place_of(std::string_view text, std::size_t offset, std::size_t first_line) {
  const std::string_view before = text.substr(0, offset);
  const std::string_view line = before.substr(before.find_last_of("\r\n") + 1);
  const auto characters = std::ranges::count_if(line, [](char byte) { return (byte & 0xC0) != 0x80; });
  return fmt::format("line {}, column {}", first_line + count_line_breaks(before), characters + 1);
}

void require_utf8(std::string_view bytes, std::size_t first_line) {
  if (is_utf8(bytes)) return;
  std::size_t number = first_line;
  for (Lines lines(bytes); is_utf8(lines.next());) ++number;
  throw Error(ErrorType::decode, fmt::format("line {} holds bytes that are not UTF-8", number),
              "Have the sender write the body as UTF-8 text, uncompressed.");
}

void require_few_records(std::size_t count) {
  if (count <= max_records) return;
  throw Error(ErrorType::limit, fmt::format("the body holds more than {} records", max_records),
              "Split it into several messages, or put it in S3 and let `s3_events` stream it.");
}

void require_modest_growth(std::size_t input_bytes, std::size_t output_bytes) {
  constexpr std::size_t free_mebibytes = 32;
  constexpr std::size_t factor = 16;
  if (output_bytes <= (free_mebibytes << 20) + factor * input_bytes) return;
  throw Error(
      ErrorType::limit,
      fmt::format("the result would pass its limit of {} MiB plus {} times the body's size", free_mebibytes, factor),
      "Name fewer or shorter `columns`, or split the body.");
}

}  // namespace millrace::codec
