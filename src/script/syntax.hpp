#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace millrace::script {

struct SyntaxProblem {
  std::string message;
  /// Within the source, from 1.
  int line = 1;
};

std::optional<SyntaxProblem> check_expression(std::string_view source);
std::optional<SyntaxProblem> check_function(std::string_view source);
/// A path as Set takes it.
std::optional<SyntaxProblem> check_path(std::string_view path);

}  // namespace millrace::script
