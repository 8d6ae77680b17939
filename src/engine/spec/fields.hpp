#pragma once

#include <deque>
#include <functional>
#include <span>

#include "engine/spec/readers.hpp"

namespace millrace::engine {

class Fields;

/// A struct of settings. Its `describe` binds each field to its member, once; its member initialisers are the defaults.
/// It may also have a `check(Check&)`, for what no single field can tell.
template <class T>
concept Described = requires(T& settings, Fields& fields) { settings.describe(fields); };

/// Where a `check` says what it found.
struct Check {
  bool has(std::string_view field) const;
  /// At the field, if the file has it, and else at the settings as a whole.
  void error(std::string_view field, std::string text) const;
  void warn(std::string_view field, std::string text) const;
  Position position_of(std::string_view field) const;

  const Yaml& yaml;
  Loader& loader;
};

/// Says more of the field that was just added.
class FieldBuilder {
 public:
  explicit FieldBuilder(Field& field) : field_(field) {}

  FieldBuilder& required();
  FieldBuilder& secret();
  FieldBuilder& kind(FieldKind kind);
  FieldBuilder& form(Field::Form form);
  FieldBuilder& range(double min, double max);
  FieldBuilder& range(Duration min, Duration max) { return range(to_seconds(min), to_seconds(max)); }
  /// For an enum, in the order of its values.
  FieldBuilder& one_of(std::vector<std::string_view> choices);
  FieldBuilder& defaults_to(std::string_view note);

 private:
  Field& field_;
};

template <class T>
std::optional<Value> shown_default(const T& member) {
  if constexpr (std::is_same_v<T, bool>) {
    return Value::from_json(member ? "true" : "false");
  } else if constexpr (std::is_same_v<T, int> || std::is_enum_v<T>) {
    return Value::from_json(std::to_string(static_cast<int>(member)));
  } else if constexpr (kind_of<T>() == FieldKind::duration) {
    return Value::string(format_duration(member));
  } else if constexpr (std::is_same_v<T, std::string>) {
    return member.empty() ? std::nullopt : std::optional(Value::string(member));
  } else if constexpr (requires { member.constant(); }) {
    return member.constant() == nullptr ? std::nullopt : shown_default(*member.constant());
  } else {
    return std::nullopt;
  }
}

/// The fields of one settings struct, bound to its members.
class Fields {
 public:
  template <class T>
  FieldBuilder add(std::string_view name, T& member, std::string_view help) {
    Field field{.name = name, .help = help, .default_value = shown_default(member)};
    shape(field.type, member);
    return add(std::move(field), [&member](const Input& input) { read(member, input); });
  }
  /// For a field that is read in a way of its own.
  FieldBuilder add(Field field, std::function<void(const Input&)> reader);

  std::vector<Field> list() const;
  /// Reads every field that `input` has, in the order in which they were added, and reports all that is wrong.
  /// Gives the settings as a map, with a shorthand written out.
  Yaml read_from(const Input& input) const;

 private:
  struct Bound {
    Field field;
    std::function<void(const Input&)> reader;
  };

  Yaml written_out(const Input& input) const;

  std::deque<Bound> bound_;
};

template <Described T>
std::vector<Field> fields_of() {
  T settings;
  Fields fields;
  settings.describe(fields);
  return fields.list();
}

template <Described T>
void shape(FieldType& type, const T& /*member*/) {
  type.kind = FieldKind::object;
  type.fields = fields_of<T>();
}

template <Described T>
void read(T& settings, const Input& input) {
  Fields fields;
  settings.describe(fields);
  const Yaml map = fields.read_from(input);
  if constexpr (requires(Check& check) { settings.check(check); }) {
    Check check{map, input.loader};
    settings.check(check);
  }
}

}  // namespace millrace::engine
