#include "script/template.hpp"

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "script/syntax.hpp"

namespace millrace::script {
namespace {

/// An expression ends at the first `}}` before which it parses, so one may stand in a string or an object literal.
std::string_view leading_expression(std::string_view text) {
  constexpr int most_tries = 256;
  std::optional<SyntaxProblem> first_problem;
  std::size_t end = text.find("}}");
  for (int tries = 0; tries < most_tries && end != std::string_view::npos; ++tries, end = text.find("}}", end + 1)) {
    const std::optional<SyntaxProblem> problem = check_expression(text.substr(0, end));
    if (!problem) return text.substr(0, end);
    if (!first_problem) first_problem = problem;
  }
  const std::string fix = "For the braces themselves, write {{ '{{' }}.";
  if (!first_problem) throw Error(ErrorType::configuration, "a {{ is not closed by }}", fix);
  throw Error(ErrorType::configuration,
              fmt::format("in {{{{{}}}}}: {}", text.substr(0, text.find("}}")), first_problem->message),
              "Correct the expression. " + fix);
}

/// Whether the path segment around `position` is `.` or `..`. Encoding is no cure: servers read `%2E` as a dot.
bool is_in_dot_segment(std::string_view url, std::size_t position) {
  const std::string_view path = url.substr(0, url.find_first_of("?#"));
  if (position > path.size()) return false;
  const std::size_t start = path.substr(0, position).rfind('/') + 1;
  const std::string_view segment = path.substr(start, path.find('/', start) - start);
  return segment == "." || segment == "..";
}

}  // namespace

Template Template::parse(std::string_view text, const std::function<std::string(std::string_view)>& expand_text) {
  Template parsed;
  for (std::size_t open = text.find("{{"); open != std::string_view::npos; open = text.find("{{")) {
    const std::string_view expression = leading_expression(text.substr(open + 2));
    parsed.texts_.back() = text.substr(0, open);
    parsed.texts_.emplace_back();
    parsed.expressions_.emplace_back(trim(expression));
    text.remove_prefix(open + expression.size() + 4);
  }
  parsed.texts_.back() = text;
  if (expand_text) {
    for (std::string& piece : parsed.texts_) piece = expand_text(piece);
  }
  return parsed;
}

std::optional<Value> Template::render(std::span<const std::optional<Value>> values, Escape escape) const {
  // A YAML block leaves a line break at the end, which nobody means as text around the value.
  if (expressions_.size() == 1 && texts_[0].empty() && (texts_[1].empty() || texts_[1] == "\n")) return values[0];

  std::string text = texts_.front();
  std::vector<std::size_t> url_positions;
  for (std::size_t index = 0; index < expressions_.size(); ++index) {
    if (!values[index]) {
      throw Error(ErrorType::script, fmt::format("{{{{ {} }}}} is undefined", expressions_[index]),
                  "Check the field's name, or give a fallback with ??.");
    }
    if (escape == Escape::url) {
      url_positions.push_back(text.size());
      text += boost::urls::encode(values[index]->bytes(), boost::urls::unreserved_chars);
    } else {
      text += values[index]->bytes();
    }
    text += texts_[index + 1];
  }
  for (std::size_t index = 0; index < url_positions.size(); ++index) {
    if (!is_in_dot_segment(text, url_positions[index])) continue;
    throw Error(ErrorType::script,
                fmt::format("{{{{ {} }}}} would lead to another path of the URL", expressions_[index]),
                "A part of a path cannot be . or ..; filter such messages out, or put the value in the query.");
  }
  return Value::string(std::move(text));
}

}  // namespace millrace::script
