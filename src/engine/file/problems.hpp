#pragma once

#include <compare>
#include <set>
#include <string>

namespace millrace::engine {

/// Both count from 1.
struct Position {
  int line = 1;
  int column = 1;

  auto operator<=>(const Position&) const = default;
};

struct Problem {
  enum class Severity { error, warning };

  Position at;
  Severity severity = Severity::error;
  /// What is wrong, and the fix.
  std::string text;

  /// `file:line:column: `
  std::string place(std::string_view file) const;
  /// Its place, whether it is a warning, and its text.
  std::string describe(std::string_view file) const;
  auto operator<=>(const Problem&) const = default;
};

/// All that is wrong with a file, in the order of the file, each once.
class Problems {
 public:
  void error(Position at, std::string text);
  void warn(Position at, std::string text);

  const std::set<Problem>& all() const { return all_; }
  bool has_errors() const { return has_errors_; }

 private:
  std::set<Problem> all_;
  bool has_errors_ = false;
};

}  // namespace millrace::engine
