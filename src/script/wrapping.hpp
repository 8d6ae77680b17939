#pragma once

#include <string>
#include <string_view>

namespace millrace::script {

/// Without the blanks and the semicolon that people leave at its end.
inline std::string_view bare_expression(std::string_view source) {
  return source.substr(0, source.find_last_not_of("; \t\r\n") + 1);
}

// The source starts on the wrapper's first line, so that line numbers are the user's own, and a line break follows it,
// so that it may end in a comment.

inline std::string wrap_returning(std::string_view before, std::string_view source, std::string_view after) {
  std::string code = "(function (body, attributes, meta, vars, error, item, index, params) { 'use strict'; return ";
  return code.append(before).append(source).append("\n").append(after).append("; })");
}

inline std::string wrap_expression(std::string_view source) {
  return wrap_returning("(", bare_expression(source), ")");
}

/// The inner function lets the source declare an `item` of its own; the outer one sees what it assigned to `body`.
inline std::string wrap_function(std::string_view source) {
  return wrap_returning("[(function () { ", source, "})(), body, attributes, vars]");
}

}  // namespace millrace::script
