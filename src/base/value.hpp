#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace millrace {

/// A JSON value, kept as text so that nothing is parsed until a step looks inside, and no digit is ever rounded.
/// A string is kept as itself, with no quotes. It cannot change, so copies are cheap and any thread may read it.
class Value {
 public:
  enum class Kind { null, boolean, number, string, array, object };
  using Members = std::vector<std::pair<std::string, Value>>;

  Value() = default;
  /// `text` is UTF-8.
  static Value string(std::string text);
  /// `json` is valid JSON; see codec::decode for text that may not be.
  static Value from_json(std::string json);
  static Value array(const std::vector<Value>& elements);
  static Value object(const Members& members);

  /// These share this value's memory: `part` lies inside `bytes()`.
  Value json_within(std::string_view part) const;
  Value string_within(std::string_view part) const;

  Kind kind() const;
  bool is_string() const { return is_string_; }
  /// How it is written into a body or a template: a string as itself, anything else as JSON.
  std::string_view bytes() const { return bytes_; }
  std::string json() const;

  /// Empty unless it is an array.
  std::vector<Value> elements() const;
  /// In order. Empty unless it is an object.
  Members members() const;
  std::optional<Value> member(std::string_view name) const;

  friend bool operator==(const Value& left, const Value& right) {
    return left.is_string_ == right.is_string_ && left.bytes_ == right.bytes_;
  }

 private:
  Value(std::shared_ptr<const std::string> buffer, std::string_view bytes, bool is_string)
      : buffer_(std::move(buffer)), bytes_(bytes), is_string_(is_string) {}

  std::shared_ptr<const std::string> buffer_;
  std::string_view bytes_ = "null";
  bool is_string_ = false;
};

/// `an object`, `a string`, `null`: for messages.
std::string_view describe(Value::Kind kind);

}  // namespace millrace
