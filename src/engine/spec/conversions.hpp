#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "base/error.hpp"
#include "base/time.hpp"
#include "engine/spec/field_type.hpp"

/// From a Value to a setting's own type, with its range checked. The file's constants and the results of templates
/// take the same way. A failure throws a text that starts with the field's name and never quotes the value.
namespace millrace::engine {

/// A count a second.
struct Rate {
  double per_second = 0;
};

struct Conversion {
  const Value& value;
  std::string_view name;
  const FieldType& type;
};

void convert(Value& to, const Conversion& from);
void convert(std::string& to, const Conversion& from);
void convert(bool& to, const Conversion& from);
void convert(int& to, const Conversion& from);
void convert(double& to, const Conversion& from);
void convert(Duration& to, const Conversion& from);
void convert(Seconds& to, const Conversion& from);
void convert(Rate& to, const Conversion& from);
void convert(std::vector<std::string>& to, const Conversion& from);

std::size_t index_of_choice(const Conversion& from);

template <class Enum>
  requires std::is_enum_v<Enum>
void convert(Enum& to, const Conversion& from) {
  to = static_cast<Enum>(index_of_choice(from));
}

/// `from 0s to 15m`, `of at least 1`, or nothing.
std::string describe_range(const FieldType& type);
/// `; did you mean `queue`?`, or else a list of the `known`.
std::string suggestion(std::string_view typed, const std::vector<std::string_view>& known);

}  // namespace millrace::engine
