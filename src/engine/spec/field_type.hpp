#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/value.hpp"

namespace millrace::engine {

enum class FieldKind {
  text,
  boolean,
  integer,
  number,
  duration,
  /// A count a second, or `600/m`.
  rate,
  choice,
  /// Text whose templates are percent-encoded.
  url,
  /// Any YAML.
  value,
  expression,
  script,
  /// These three are text that names something in the file, so that a form can offer a picker.
  queue,
  connection,
  operation,
  steps,
  list,
  map,
  object,
};

struct Field;

struct FieldType {
  FieldKind kind = FieldKind::text;
  /// It may hold `{{ }}`.
  bool templated = false;
  /// For a list: a single element may stand for it.
  bool one_or_more = false;
  /// Durations are in seconds.
  std::optional<double> min;
  std::optional<double> max;
  std::vector<std::string_view> choices;
  /// For a list or a map: the one type of its elements.
  std::vector<FieldType> element;
  /// For an object.
  std::vector<Field> fields;
};

/// All that is known of one setting. Parsing, `check`, the schema, the reference and the console's forms share it.
struct Field {
  /// How a field may be given other than under its own name.
  enum class Form {
    named,
    /// In place of the whole map, if that is not a map itself: `log: hello`.
    shorthand,
    /// Always in place of the whole map: `set: {tax: 1}`.
    whole,
    /// Also beside the node's key: `with`, next to `use`.
    beside,
  };

  std::string_view name;
  std::string_view help;
  FieldType type;
  Form form = Form::named;
  bool required = false;
  bool secret = false;
  std::optional<Value> default_value;
  /// In words, where the default is no constant: "the queue's".
  std::string_view default_note;
};

}  // namespace millrace::engine
