#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "base/value.hpp"

namespace millrace::codec {

struct JsonFlaw {
  std::size_t offset;
  std::string_view problem;
};

/// Checks UTF-8 text against RFC 8259, with no bound on numbers.
std::optional<JsonFlaw> find_json_flaw(std::string_view text);

/// The JSON in `part` of `text`, sharing its memory, or else an Error that gives the place.
Value parse_json(const Value& text, std::string_view part, std::size_t first_line = 1);

}  // namespace millrace::codec
