#pragma once

#include <string>
#include <string_view>

namespace millrace {

inline bool needs_json_escape(unsigned char byte) {
  return byte < ' ' || byte == '"' || byte == '\\';
}

/// With no early exit, so that the compiler checks many bytes at once.
inline bool needs_json_escapes(std::string_view text) {
  unsigned char found = 0;
  for (const unsigned char byte : text) found |= static_cast<unsigned char>(needs_json_escape(byte));
  return found != 0;
}

/// Appends `text` as it is written between the quotes of a JSON string. Every body that is sent passes through this,
/// mostly JSON that is full of quotes, on which Boost.JSON takes three times as long.
void append_json_escaped(std::string& out, std::string_view text);

}  // namespace millrace
