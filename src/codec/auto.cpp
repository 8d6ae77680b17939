#include "codec/encodings.hpp"
#include "codec/json_syntax.hpp"

namespace millrace::codec {

Records decode_auto(const Value& text, const Format& /*format*/) {
  return {find_json_flaw(text.bytes()) ? text : text.json_within(text.bytes())};
}

}  // namespace millrace::codec
