#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace millrace {

std::string_view trim(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);
/// ASCII letters only.
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);
std::vector<std::string_view> split(std::string_view text, char separator);
bool is_utf8(std::string_view bytes);

/// The candidate that `typed` most likely misspells, if any is close.
std::optional<std::string_view> nearest_name(std::string_view typed, std::span<const std::string_view> candidates);

/// Nothing unless the whole of `text` is a number that fits.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

template <class Strings>
std::string join(const Strings& parts, std::string_view separator) {
  std::string joined;
  std::string_view before;
  for (const auto& part : parts) {
    joined.append(before).append(part);
    before = separator;
  }
  return joined;
}

}  // namespace millrace
