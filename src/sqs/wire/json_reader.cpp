#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include <boost/json/parse.hpp>
#include <fmt/core.h>
#include <simdjson.h>

#include "sqs/wire/json.hpp"

namespace millrace::sqs::wire {
namespace {

namespace ondemand = simdjson::ondemand;

/// Gives the value, or throws an error that names the member.
template <class T>
T expect(simdjson::simdjson_result<T> result, std::string_view name, std::string_view kind) {
  T value;
  const simdjson::error_code error = std::move(result).get(value);
  if (error == simdjson::SUCCESS) return value;
  if (error == simdjson::INCORRECT_TYPE) throw malformed(fmt::format("{} must be {}.", name, kind));
  throw malformed(fmt::format("{} is not valid JSON: {}", name, simdjson::error_message(error)));
}

/// The UTF-16 unit of the `\uXXXX` that `json` starts with, or 0.
unsigned escaped_unit(std::string_view json) {
  unsigned unit = 0;
  if (json.size() >= 6 && json.starts_with("\\u")) std::from_chars(&json[2], &json[2] + 4, unit, 16);
  return unit;
}

/// Reads a quoted string that the parser refuses. Half of a surrogate pair gets three bytes, as its neighbours do.
std::string unescape_with_halves(std::string_view quoted, std::string_view name) {
  std::string text;
  const auto append_unescaped = [&](std::string_view part) {
    boost::json::error_code error;
    const boost::json::value parsed = boost::json::parse(fmt::format("\"{}\"", part), error);
    if (error) throw malformed(fmt::format("{} is not valid JSON: it has a bad escape.", name));
    text.append(parsed.get_string().subview());
  };
  std::string_view rest = quoted.substr(1, quoted.rfind('"') - 1);
  for (std::size_t at = rest.find('\\'); at != std::string_view::npos; at = rest.find('\\', at)) {
    const unsigned unit = escaped_unit(rest.substr(at));
    if ((unit & 0xF800U) != 0xD800U) {
      at += 2;
    } else if (unit < 0xDC00U && (escaped_unit(rest.substr(at + 6)) & 0xFC00U) == 0xDC00U) {
      at += 12;
    } else {
      if (at > 0) append_unescaped(rest.substr(0, at));
      text += {'\xED', static_cast<char>(0x80U | (unit >> 6U & 0x3FU)), static_cast<char>(0x80U | (unit & 0x3FU))};
      rest.remove_prefix(std::exchange(at, 0) + 6);
    }
  }
  append_unescaped(rest);
  return text;
}

/// A JSON value that has not been read yet, and what to call it in an error.
struct Unread {
  std::string_view name;
  ondemand::value value;

  bool is_null() { return expect(value.type(), name, "JSON") == ondemand::json_type::null; }
  std::string_view text() { return expect(value.get_string(), name, "a string"); }
  ondemand::object object() { return expect(value.get_object(), name, "an object"); }

  /// `5.0` passes, as it does on AWS.
  template <class Integer>
  Integer integer() {
    const double number = std::trunc(expect(value.get_double(), name, "a number"));
    const double bound = -static_cast<double>(std::numeric_limits<Integer>::min());
    if (number < -bound || number >= bound) throw malformed(fmt::format("{} is out of range.", name));
    return static_cast<Integer>(number);
  }
};

template <class Visit>
void for_each_member(ondemand::object object, std::string_view name, Visit visit) {
  std::size_t count = 0;
  for (auto member : object) {
    check_room(count++);
    const std::string_view key = expect(member.unescaped_key(), name, "an object");
    Unread content{name, expect(member.value(), name, "an object")};
    if (!content.is_null()) visit(key, content);
  }
}

template <class Visit>
void for_each_element(Unread& array, Visit visit) {
  std::size_t count = 0;
  for (auto element : expect(array.value.get_array(), array.name, "an array")) {
    check_room(count);
    Unread content{array.name, expect(element, array.name, "an array")};
    if (!content.is_null()) visit(count++, content);
  }
}

void read_object(ondemand::object object, std::string_view name, const Description& description);

/// Reads one member of an object into the field that has its name, so the text is passed over once, in its own order.
class JsonMemberReader final : public Fields {
 public:
  /// With no member it reads nothing.
  explicit JsonMemberReader(Unread member = {}) : member_(member) {}

  void text(std::string_view name, std::string& value) override {
    if (name == member_.name) value = member_.text();
  }
  void text(std::string_view name, std::optional<std::string>& value) override {
    if (name == member_.name) value = member_.text();
  }
  void content(std::string_view name, std::string& value) override {
    if (name != member_.name) return;
    const simdjson::simdjson_result<std::string_view> text = member_.value.get_string();
    if (text.error() == simdjson::STRING_ERROR) {
      value = unescape_with_halves(member_.value.raw_json_token(), name);
    } else {
      value = expect(text, name, "a string");
    }
  }
  void number(std::string_view name, std::optional<int>& value) override {
    if (name == member_.name) value = member_.integer<int>();
  }
  void number(std::string_view name, std::optional<std::int64_t>& value) override {
    if (name == member_.name) value = member_.integer<std::int64_t>();
  }
  void flag(std::string_view name, bool& value) override {
    if (name == member_.name) value = expect(member_.value.get_bool(), name, "a boolean");
  }
  void texts(const Names& names, std::vector<std::string>& values) override {
    if (names.json != member_.name) return;
    for_each_element(member_, [&](std::size_t, Unread& element) { values.emplace_back(element.text()); });
  }
  void map(const Names& names, StringMap& values) override {
    read_map(names, [&](std::string_view key, Unread& content) { values[std::string(key)] = content.text(); });
  }
  void map(const Names& names, MessageAttributes& values) override {
    read_map(names, [&](std::string_view key, Unread& content) {
      AttributeValue attribute;
      read_object(content.object(), names.json, [&](Fields& fields) { describe(fields, attribute); });
      values[std::string(key)] = std::move(attribute).decode();
    });
  }
  void map(const Names& names, SystemAttributes& values) override {
    read_map(names, [&](std::string_view key, Unread& content) { set_attribute(values, key, content.text()); });
  }
  void list(const Names& names, std::size_t /*size*/, const DescribeItem& describe_item) override {
    if (names.json != member_.name) return;
    for_each_element(member_, [&](std::size_t index, Unread& element) {
      JsonMemberReader none;
      describe_item(none, index);  // An item with no members counts too.
      read_object(element.object(), names.json, [&](Fields& fields) { describe_item(fields, index); });
    });
  }

 private:
  template <class Visit>
  void read_map(const Names& names, Visit visit) {
    if (names.json == member_.name) for_each_member(member_.object(), names.json, visit);
  }

  Unread member_;
};

void read_object(ondemand::object object, std::string_view name, const Description& description) {
  for_each_member(object, name, [&](std::string_view key, Unread& content) {
    // A key that no field has could be anything, so it is only ever compared.
    JsonMemberReader reader({key, content.value});
    description(reader);
  });
}

}  // namespace

void read_json(std::string& json, const Description& description) {
  if (json.empty()) return;
  constexpr std::string_view name = "The body";
  thread_local ondemand::parser parser;
  json.reserve(json.size() + simdjson::SIMDJSON_PADDING);
  ondemand::document document = expect(parser.iterate(json.data(), json.size(), json.capacity()), name, "an object");
  read_object(expect(document.get_object(), name, "an object"), name, description);
  if (document.current_location().error() == simdjson::SUCCESS) throw malformed("The body goes on after its end.");
}

std::string without_white_space(std::string_view json) {
  std::string compact(json.size() + simdjson::SIMDJSON_PADDING, '\0');
  std::size_t size = 0;
  if (simdjson::minify(json.data(), json.size(), compact.data(), size) != simdjson::SUCCESS) {
    throw malformed("A value is not valid JSON.");
  }
  return compact.substr(0, size);
}

}  // namespace millrace::sqs::wire
