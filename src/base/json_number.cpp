#include "base/json_number.hpp"

#include <boost/json/parse.hpp>

#include "base/text.hpp"

namespace millrace {

std::optional<Value> json_number(std::string_view text) {
  boost::json::error_code error;
  if (trim(text) != text || !boost::json::parse(text, error).is_number()) return std::nullopt;
  return Value::from_json(std::string(text));
}

}  // namespace millrace
