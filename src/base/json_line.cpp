#include "base/json_line.hpp"

#include <simdjson.h>

#include "base/error.hpp"

namespace millrace {

std::string json_line(const Value& value) {
  const std::string_view json = value.bytes();
  const bool has_line_break = json.contains('\n') || json.contains('\r');
  if (value.is_string() || !has_line_break) return value.json();
  std::string line(json.size() + simdjson::SIMDJSON_PADDING, '\0');
  std::size_t size = 0;
  if (simdjson::minify(json.data(), json.size(), line.data(), size) != simdjson::SUCCESS) {
    throw Error(ErrorType::internal, "a value is not valid JSON");
  }
  line.resize(size);
  return line;
}

}  // namespace millrace
