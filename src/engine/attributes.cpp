#include "engine/attributes.hpp"

#include <fmt/core.h>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/json_number.hpp"
#include "base/json_writer.hpp"
#include "base/text.hpp"

namespace millrace::engine {
namespace {

Value plain_value(const sqs::MessageAttribute& attribute) {
  if (attribute.is_binary()) return Value::string(to_base64(attribute.value));
  if (attribute.data_type.starts_with("Number")) {
    if (std::optional<Value> number = json_number(attribute.value)) return *number;
  }
  return Value::string(attribute.value);
}

sqs::MessageAttribute typed_attribute(std::string type, const Value& value) {
  sqs::MessageAttribute attribute{std::move(type), std::string(value.bytes())};
  if (!attribute.is_binary()) return attribute;
  std::optional<std::string> bytes = from_base64(attribute.value);
  if (!bytes)
    throw Error(ErrorType::invalid_request, "a Binary attribute's value is not base64", "Encode it as base64.");
  attribute.value = std::move(*bytes);
  return attribute;
}

/// A script respells the numbers that it passes on, if a double holds them: `1.50` comes back as `1.5`.
bool is_unchanged(const Value& before, const Value& after) {
  constexpr std::size_t digits_of_a_double = 15;
  if (before == after) return true;
  return before.kind() == Value::Kind::number && after.kind() == Value::Kind::number &&
         after.bytes().size() <= digits_of_a_double &&
         parse_number<double>(before.bytes()) == parse_number<double>(after.bytes());
}

sqs::MessageAttribute new_attribute(const Value& value) {
  const std::optional<Value> type = value.member("type");
  const std::optional<Value> content = value.member("value");
  if (type && content) return typed_attribute(std::string(type->bytes()), *content);
  return typed_attribute(value.kind() == Value::Kind::number ? "Number" : "String", value);
}

}  // namespace

Value attributes_as_value(const sqs::MessageAttributes& attributes) {
  JsonWriter writer;
  writer.begin_object();
  for (const auto& [name, attribute] : attributes) writer.member(name, plain_value(attribute));
  return Value::from_json(writer.end_object().take());
}

sqs::MessageAttributes attributes_from_value(const Value& object, const sqs::MessageAttributes& before) {
  if (object.kind() != Value::Kind::object) {
    throw Error(ErrorType::invalid_request,
                fmt::format("`attributes` must be an object, not {}", describe(object.kind())));
  }
  sqs::MessageAttributes attributes;
  for (const auto& [name, value] : object.members()) {
    if (value.kind() == Value::Kind::null) continue;
    const auto old = before.find(name);
    attributes[name] =
        old != before.end() && is_unchanged(plain_value(old->second), value) ? old->second : new_attribute(value);
  }
  return attributes;
}

}  // namespace millrace::engine
