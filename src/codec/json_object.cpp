#include <fmt/core.h>

#include "base/error.hpp"
#include "codec/encodings.hpp"
#include "codec/json_syntax.hpp"

namespace millrace::codec {

Records decode_json_object(const Value& text, const Format& /*format*/) {
  Records records;
  const Value::Kind kind = records.emplace_back(parse_json(text, text.bytes())).kind();
  if (kind == Value::Kind::object) return records;
  throw Error(ErrorType::decode, fmt::format("the body is {}, not a JSON object", describe(kind)),
              "Set `encoding: auto` to take any JSON value.");
}

std::string encode_json_object(const Value& value, const Format& /*format*/) {
  if (value.kind() == Value::Kind::object) return value.json();
  throw Error(ErrorType::invalid_message, fmt::format("cannot write {} as a JSON object", describe(value.kind())),
              value.kind() == Value::Kind::array ? "Set `encoding: json_array`." : "Set `encoding: text`.");
}

}  // namespace millrace::codec
