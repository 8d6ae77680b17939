#include "script/syntax.hpp"

#include <algorithm>
#include <atomic>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "script/context.hpp"
#include "script/path.hpp"
#include "script/wrapping.hpp"

namespace millrace::script {
namespace {

std::optional<SyntaxProblem> parse_problem(const std::string& code) {
  // Any thread may use it, since JavaScriptCore locks it. It is never destroyed, as threads may outlive `main`.
  static const Context* const parser = new Context;
  // It keeps each text until a collection, and parsing alone never starts one.
  constexpr std::size_t bytes_between_collections = std::size_t{512} << 10U;
  constexpr std::size_t bookkeeping = 1024;
  static std::atomic<std::size_t> kept_bytes = 0;
  kept_bytes += code.size() + bookkeeping;
  if (kept_bytes > bytes_between_collections) {
    kept_bytes = 0;
    parser->collect_garbage();
  }
  return parser->check(code);
}

/// Spelled with an escape, a word means the same in a name, a string or a comment, but is no longer a keyword.
std::optional<SyntaxProblem> find_keyword(std::string code, std::string_view word) {
  if (!code.contains(word)) return std::nullopt;
  const std::string escape = fmt::format("\\u{:04x}", static_cast<int>(word[1]));
  for (std::size_t at = code.find(word); at != std::string::npos; at = code.find(word, at)) {
    code.replace(at + 1, 1, escape);
  }
  return parse_problem(code);
}

/// `wrapped` is the source as it will run. `rewrapped` has it inside other brackets: a source that closes its wrapper
/// and opens another cannot parse in both.
std::optional<SyntaxProblem> find_problem(std::string_view source, const std::string& wrapped,
                                          const std::string& rewrapped) {
  if (!is_utf8(source) || source.contains('\0')) {
    return SyntaxProblem{.message = "the code must be UTF-8 text, with a NUL written as \\0"};
  }
  std::optional<SyntaxProblem> problem = parse_problem(wrapped);
  const bool broke_out = !problem && (problem = parse_problem(rewrapped));
  if (broke_out) problem->message = "a bracket is closed that was never opened";
  if (problem && source.contains("await ")) {
    problem->message += " (scripts cannot `await`; use an http or exec step)";
  }
  // Work that was put off would run outside of any message and its timeout.
  for (const std::string_view word : {"async", "import"}) {
    if (problem) break;
    problem = find_keyword(wrapped, word);
    if (!problem) continue;
    problem->message = fmt::format(
        "scripts cannot wait for a Promise or do I/O, so `{}` is not available; use an http or exec step", word);
  }
  if (!problem) return std::nullopt;

  const std::string_view lines = source.substr(0, source.find_last_not_of(" \t\r\n"));
  const int last_line = 1 + static_cast<int>(std::count(lines.begin(), lines.end(), '\n'));
  // Past the last line, the parser is speaking of the wrapper.
  if (problem->line > last_line) problem->message = "the code ends too soon: a value or a closing bracket is missing";
  problem->line = std::clamp(problem->line, 1, last_line);
  return problem;
}

}  // namespace

std::optional<SyntaxProblem> check_expression(std::string_view source) {
  const std::string_view bare = bare_expression(source);
  if (bare.empty()) return SyntaxProblem{.message = "the expression is empty"};
  return find_problem(bare, wrap_expression(bare), wrap_returning("[", bare, "]"));
}

std::optional<SyntaxProblem> check_function(std::string_view source) {
  return find_problem(source, wrap_function(source), wrap_returning("class { method() { ", source, "} }"));
}

std::optional<SyntaxProblem> check_path(std::string_view path) {
  try {
    parse_path(path);
    return std::nullopt;
  } catch (const Error& error) {
    return SyntaxProblem{.message = fmt::format("{}. {}", error.message, error.solution)};
  }
}

}  // namespace millrace::script
