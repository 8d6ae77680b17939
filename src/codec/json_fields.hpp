#pragma once

#include <string>
#include <string_view>

#include "base/value.hpp"

namespace millrace::codec {

/// An object of an envelope, parsed once. Whatever is missing or of another type reads as empty.
class JsonFields {
 public:
  explicit JsonFields(const Value& object) : members_(object.members()) {}
  /// `body` is a string that may hold anything.
  static JsonFields parse(const Value& body);

  Value value(std::string_view name) const;
  std::string text(std::string_view name) const;
  JsonFields object(std::string_view name) const { return JsonFields(value(name)); }

 private:
  Value::Members members_;
};

}  // namespace millrace::codec
