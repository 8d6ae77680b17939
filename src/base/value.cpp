#include "base/value.hpp"

#include <boost/json/parse.hpp>
#include <simdjson.h>

#include "base/json_writer.hpp"
#include "base/text.hpp"

namespace millrace {
namespace {

/// Walks the children of one array or object, giving each as a part of the original text.
class Children {
 public:
  explicit Children(std::string_view json) : json_(json) {
    // simdjson reads past the end of its input, so it gets a padded copy.
    padded().assign(json).append(simdjson::SIMDJSON_PADDING, ' ');
    thread_local simdjson::ondemand::parser parser;
    document = parser.iterate(padded().data(), json.size(), padded().size());
  }

  std::string_view text_of(simdjson::ondemand::value child) const {
    std::string_view text;
    switch (child.type()) {
      case simdjson::ondemand::json_type::array: text = child.get_array().value().raw_json(); break;
      case simdjson::ondemand::json_type::object: text = child.get_object().value().raw_json(); break;
      default: text = child.raw_json_token();
    }
    return json_.substr(text.data() - padded().data(), text.size());
  }

  simdjson::ondemand::document document;

 private:
  static std::string& padded() {
    thread_local std::string buffer;
    return buffer;
  }

  std::string_view json_;
};

}  // namespace

Value Value::string(std::string text) {
  auto buffer = std::make_shared<const std::string>(std::move(text));
  const std::string_view bytes = *buffer;
  return {std::move(buffer), bytes, true};
}

Value Value::from_json(std::string json) {
  const Value whole = string(std::move(json));
  return whole.json_within(whole.bytes_);
}

Value Value::array(const std::vector<Value>& elements) {
  JsonWriter writer;
  writer.begin_array();
  for (const Value& element : elements) writer.value(element);
  return from_json(writer.end_array().take());
}

Value Value::object(const Members& members) {
  JsonWriter writer;
  writer.begin_object();
  for (const auto& [name, content] : members) writer.member(name, content);
  return from_json(writer.end_object().take());
}

Value Value::json_within(std::string_view part) const {
  part = trim(part);
  if (!part.starts_with('"')) return {buffer_, part, false};
  if (!part.contains('\\')) return string_within(part.substr(1, part.size() - 2));
  // Half of a surrogate pair is valid in JSON but has no UTF-8 form, so such a string stays as it was written.
  boost::json::error_code error;
  const boost::json::value unescaped = boost::json::parse(part, error);
  return error ? Value(buffer_, part, false) : string(std::string(unescaped.get_string()));
}

Value Value::string_within(std::string_view part) const {
  return {buffer_, part, true};
}

Value::Kind Value::kind() const {
  if (is_string_) return Kind::string;
  switch (bytes_.front()) {
    case '{': return Kind::object;
    case '[': return Kind::array;
    case '"': return Kind::string;
    case 'n': return Kind::null;
    case 't':
    case 'f': return Kind::boolean;
    default: return Kind::number;
  }
}

std::string Value::json() const {
  return is_string_ ? json_quoted(bytes_) : std::string(bytes_);
}

std::vector<Value> Value::elements() const {
  std::vector<Value> found;
  if (kind() != Kind::array) return found;
  Children children(bytes_);
  for (simdjson::ondemand::value child : children.document.get_array()) {
    found.push_back(json_within(children.text_of(child)));
  }
  return found;
}

Value::Members Value::members() const {
  Members found;
  if (kind() != Kind::object) return found;
  Children children(bytes_);
  for (simdjson::ondemand::field field : children.document.get_object()) {
    std::string name(field.unescaped_key().value());
    found.emplace_back(std::move(name), json_within(children.text_of(field.value())));
  }
  return found;
}

std::optional<Value> Value::member(std::string_view name) const {
  std::optional<Value> found;
  for (auto& [key, content] : members()) {
    if (key == name) found = std::move(content);  // The last of a repeated name wins, as in JavaScript.
  }
  return found;
}

std::string_view describe(Value::Kind kind) {
  switch (kind) {
    case Value::Kind::null: return "null";
    case Value::Kind::boolean: return "a boolean";
    case Value::Kind::number: return "a number";
    case Value::Kind::string: return "a string";
    case Value::Kind::array: return "an array";
    case Value::Kind::object: break;
  }
  return "an object";
}

}  // namespace millrace
