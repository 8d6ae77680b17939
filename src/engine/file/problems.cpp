#include "engine/file/problems.hpp"

#include <fmt/core.h>

namespace millrace::engine {

std::string Problem::place(std::string_view file) const {
  return fmt::format("{}:{}:{}: ", file, at.line, at.column);
}

std::string Problem::describe(std::string_view file) const {
  return place(file) + (severity == Severity::warning ? "warning: " : "") + text;
}

void Problems::error(Position at, std::string text) {
  all_.insert({at, Problem::Severity::error, std::move(text)});
  has_errors_ = true;
}

void Problems::warn(Position at, std::string text) {
  all_.insert({at, Problem::Severity::warning, std::move(text)});
}

}  // namespace millrace::engine
