#include <fmt/core.h>

#include "base/error.hpp"
#include "codec/checks.hpp"
#include "codec/encodings.hpp"
#include "codec/json_syntax.hpp"

namespace millrace::codec {

Records decode_json_array(const Value& text, const Format& /*format*/) {
  const Value array = parse_json(text, text.bytes());
  if (array.kind() != Value::Kind::array) {
    throw Error(ErrorType::decode, fmt::format("the body is {}, not a JSON array", describe(array.kind())),
                "Set `encoding: auto` to take any JSON value.");
  }
  Records records = array.elements();
  require_few_records(records.size());
  return records;
}

std::string encode_json_array(const Value& value, const Format& /*format*/) {
  return value.kind() == Value::Kind::array ? value.json() : '[' + value.json() + ']';
}

}  // namespace millrace::codec
