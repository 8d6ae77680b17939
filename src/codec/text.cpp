#include "codec/encodings.hpp"

namespace millrace::codec {

Records decode_text(const Value& text, const Format& /*format*/) {
  return {text};
}

std::string encode_text(const Value& value, const Format& /*format*/) {
  return std::string(value.bytes());
}

}  // namespace millrace::codec
