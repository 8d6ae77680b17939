#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/file/yaml.hpp"
#include "engine/spec/conversions.hpp"
#include "engine/spec/templated.hpp"

/// The types that a setting can have. For each, `shape` says what it looks like and `read` takes it from the file.
namespace millrace::engine {

class Loader;
struct StepDefinition;

/// A value in the file, and the field that it is for.
struct Input {
  Input at(const Yaml& child) const { return {child, name, type, loader}; }

  const Yaml& yaml;
  std::string_view name;
  const FieldType& type;
  Loader& loader;
};

/// Bare JavaScript that gives a value.
struct Expression {
  std::string source;
};

/// The body of a JavaScript function.
struct Script {
  std::string source;
};

using StepList = std::vector<std::shared_ptr<const StepDefinition>>;

/// A map that keeps the order of the file.
template <class T>
struct Entries : std::vector<std::pair<std::string, T>> {};

/// `yaml` as JSON, with what `of_scalar` gives at each leaf.
Value value_with(const Yaml& yaml, const std::function<Value(const Yaml&)>& of_scalar);
/// Unquoted numbers and booleans keep their types.
Value scalar_value(std::string text, Yaml::Style style);
/// With variables expanded.
Value value_of(const Input& input);
/// Calls `read_child` for each child of a list or a map, reporting what it throws at that child.
void read_children(const Input& input, Yaml::Kind kind, const std::function<void(const Input&)>& read_child);

template <class T>
concept Convertible = requires(T& to, const Conversion& from) { convert(to, from); };

template <class T>
constexpr FieldKind kind_of() {
  if constexpr (std::is_same_v<T, std::string>) return FieldKind::text;
  if constexpr (std::is_same_v<T, bool>) return FieldKind::boolean;
  if constexpr (std::is_same_v<T, int>) return FieldKind::integer;
  if constexpr (std::is_same_v<T, double>) return FieldKind::number;
  if constexpr (std::is_same_v<T, Duration> || std::is_same_v<T, Seconds>) return FieldKind::duration;
  if constexpr (std::is_same_v<T, Rate>) return FieldKind::rate;
  if constexpr (std::is_same_v<T, Expression>) return FieldKind::expression;
  if constexpr (std::is_same_v<T, Script>) return FieldKind::script;
  if constexpr (std::is_enum_v<T>) return FieldKind::choice;
  return FieldKind::value;
}

template <class T>
void shape(FieldType& type, const T& /*member*/) {
  type.kind = kind_of<T>();
}

template <Convertible T>
void read(T& to, const Input& input) {
  convert(to, Conversion{value_of(input), input.name, input.type});
}

void read(Expression& to, const Input& input);
void read(Script& to, const Input& input);
/// For JavaScript that holds a `${NAME}`, which is not replaced there.
void warn_of_variable(std::string_view source, const Input& input);
/// Throws if `source`, the body of a function in a file of its own, does not parse.
void check_script_file(std::string_view name, std::string_view source);

inline void shape(FieldType& type, const StepList& /*member*/) {
  type.kind = FieldKind::steps;
}
void read(StepList& to, const Input& input);

template <class T>
void shape(FieldType& type, const std::optional<T>& /*member*/) {
  shape(type, T{});
}

template <class T>
void read(std::optional<T>& to, const Input& input) {
  read(to.emplace(T{}), input);
}

template <class T>
void shape(FieldType& type, const Dynamic<T>& /*member*/) {
  shape(type, T{});
  type.templated = true;
}

template <class T>
void read(Dynamic<T>& to, const Input& input) {
  to.assign(Templated(input));
}

template <class T>
void shape(FieldType& type, const std::vector<T>& /*member*/) {
  type.kind = FieldKind::list;
  shape(type.element.emplace_back(), T{});
}

template <class T>
  requires(!Convertible<std::vector<T>>)
void read(std::vector<T>& to, const Input& input) {
  to.clear();
  read_children(input, Yaml::Kind::list, [&](const Input& child) { read(to.emplace_back(), child); });
}

template <class T>
void shape(FieldType& type, const Entries<T>& /*member*/) {
  type.kind = FieldKind::map;
  shape(type.element.emplace_back(), T{});
}

template <class T>
void read(Entries<T>& to, const Input& input) {
  to.clear();
  read_children(input, Yaml::Kind::map,
                [&](const Input& child) { read(to.emplace_back(child.yaml.key, T{}).second, child); });
}

}  // namespace millrace::engine
