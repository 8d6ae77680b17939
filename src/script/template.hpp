#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.hpp"

namespace millrace::script {

/// Text with `{{ expression }}` in it. An Evaluate gives the values, and `render` puts them in.
class Template {
 public:
  enum class Escape {
    none,
    /// Values are percent-encoded, so that they cannot change the URL's shape.
    url,
  };

  /// Throws if a `{{` is not closed or an expression does not parse.
  /// Each piece of plain text goes through `expand_text`; what that gives is never searched for `{{`.
  static Template parse(std::string_view text, const std::function<std::string(std::string_view)>& expand_text = {});

  /// None if it is plain text.
  const std::vector<std::string>& expressions() const { return expressions_; }

  /// `values` match `expressions()`. A template that is one `{{ }}` gives its value as it is, `undefined` too.
  /// Inside text, `undefined` throws.
  std::optional<Value> render(std::span<const std::optional<Value>> values, Escape escape = Escape::none) const;

 private:
  /// What stands before each expression, and after the last.
  std::vector<std::string> texts_{""};
  std::vector<std::string> expressions_;
};

}  // namespace millrace::script
