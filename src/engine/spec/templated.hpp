#pragma once

#include <memory>
#include <optional>
#include <span>

#include "engine/spec/conversions.hpp"
#include "script/template.hpp"

namespace millrace::engine {

struct Input;

/// What a step's expressions gave for one message. They are all evaluated in one visit, before the step runs.
using Arguments = std::span<const std::optional<Value>>;

/// For a setting whose expression gave nothing.
Error undefined_setting(std::string_view name);

/// A setting's YAML, with templates anywhere in it.
class Templated {
 public:
  /// Adds its expressions to those of the step that is being read.
  explicit Templated(const Input& input);

  bool is_constant() const { return is_constant_; }
  /// Throws where a value is `undefined`.
  Value render(Arguments arguments) const;

  const std::string& name() const { return name_; }
  const FieldType& type() const { return type_; }

 private:
  struct Part {
    enum class Kind { constant, expression, text, list, map };

    Kind kind = Kind::constant;
    std::string key;
    Value constant;
    std::optional<script::Template> text;
    std::size_t first_argument = 0;
    std::vector<Part> children;
  };

  Part read_part(const Input& input);
  Value render_part(const Part& part, Arguments arguments) const;

  std::string name_;
  FieldType type_;
  bool is_constant_ = true;
  Part root_;
};

/// A setting that a message can decide, through a template.
template <class T>
class Dynamic {
 public:
  Dynamic() = default;
  Dynamic(T constant) : constant_(std::move(constant)) {}

  /// Null if it depends on the message.
  const T* constant() const { return templated_ ? nullptr : &constant_; }

  T get(Arguments arguments) const { return templated_ ? converted(*templated_, arguments) : constant_; }

  void assign(Templated templated) {
    if (templated.is_constant()) {
      constant_ = converted(templated, {});
    } else {
      templated_ = std::make_shared<const Templated>(std::move(templated));
    }
  }

 private:
  static T converted(const Templated& templated, Arguments arguments) {
    T result{};
    convert(result, Conversion{templated.render(arguments), templated.name(), templated.type()});
    return result;
  }

  T constant_{};
  std::shared_ptr<const Templated> templated_;
};

}  // namespace millrace::engine
