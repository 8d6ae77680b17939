#include "engine/ending.hpp"

#include "base/json_writer.hpp"

namespace millrace::engine {

Value Failure::as_value() const {
  const auto text_or_null = [](const std::string& text) { return text.empty() ? Value() : Value::string(text); };
  JsonWriter writer;
  writer.begin_object()
      .member("message", error.message)
      .member("type", name_of(error.type))
      .member("solution", error.solution)
      .member("awsCode", text_or_null(error.aws_code))
      .member("status", error.http_status ? Value::from_json(std::to_string(*error.http_status)) : Value())
      .member("step", text_or_null(step));
  return Value::from_json(writer.end_object().take());
}

}  // namespace millrace::engine
