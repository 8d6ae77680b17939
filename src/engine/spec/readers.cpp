#include "engine/spec/readers.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/core.h>

#include "base/json_number.hpp"
#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "engine/file/loader.hpp"
#include "script/syntax.hpp"

namespace millrace::engine {
namespace {

/// Text that was surely meant as text, though JavaScript would read it as a variable or a subtraction.
bool is_unquoted_text(std::string_view source) {
  constexpr std::array<std::string_view, 14> known{"body", "attributes", "meta",   "vars",    "error",
                                                   "item", "index",      "params", "true",    "false",
                                                   "null", "undefined",  "NaN",    "Infinity"};
  const auto fits_a_word = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  const bool is_word =
      std::isalpha(static_cast<unsigned char>(source.front())) != 0 && std::ranges::all_of(source, fits_a_word);
  const bool is_date = parse_rfc3339(fmt::format("{}T00:00:00Z", source)).has_value() && source.size() == 10;
  return is_date || (is_word && !std::ranges::contains(known, source));
}

void report_syntax(const Input& input, const script::SyntaxProblem& problem, std::string_view fix) {
  const Position start = input.yaml.at;
  const bool is_block = input.yaml.style == Yaml::Style::block;
  input.loader.problems.error(
      is_block ? Position{start.line + problem.line, std::max(input.yaml.key_at.column + 2, 1)} : start,
      fmt::format("`{}` is not valid JavaScript ({}); {}", input.name, problem.message, fix));
}

/// The name of the first `${NAME}` in JavaScript that has no template literal, where it could be the language's own.
std::optional<std::string_view> variable_in(std::string_view source) {
  const std::size_t start = source.find("${");
  if (start == std::string_view::npos || source.contains('`')) return std::nullopt;
  const std::size_t end = source.find_first_of(":}", start);
  if (end == std::string_view::npos || std::isupper(static_cast<unsigned char>(source[start + 2])) == 0) {
    return std::nullopt;
  }
  return source.substr(start + 2, end - start - 2);
}

constexpr std::string_view variable_fix =
    "JavaScript cannot read the environment, so pass the variable in through an operation's `params`";

std::string_view likely_expression_fix(const Yaml& yaml) {
  if (yaml.text.contains("{{")) return "it is a bare expression, so leave out the `{{ }}`";
  if (yaml.style == Yaml::Style::plain && std::ranges::count(yaml.text, '(') > std::ranges::count(yaml.text, ')')) {
    return "close the bracket, or put the expression in quotes: inside `{ }`, YAML ends a value at a comma";
  }
  return "correct it, or for text, put quotes inside the quotes, as in \"'paid'\"";
}

/// A list or a map is the array or object that it looks like, with an expression at each leaf.
std::string expression_in(const Input& input) {
  const Yaml& yaml = input.yaml;
  if (yaml.is(Yaml::Kind::null)) return "null";
  if (!yaml.is(Yaml::Kind::scalar)) {
    const bool is_map = yaml.is(Yaml::Kind::map);
    std::string source = is_map ? "{" : "[";
    for (const Yaml& child : yaml.children) {
      source +=
          fmt::format("{}({}\n),", is_map ? "[" + json_quoted(child.key) + "]:" : "", expression_in(input.at(child)));
    }
    return source + (is_map ? "}" : "]");
  }
  const std::string_view source = trim(yaml.text);
  if (source.empty()) {
    input.loader.problems.error(yaml.at,
                                fmt::format("`{}` is an empty expression; for empty text write \"''\"", input.name));
  } else if (const std::optional<script::SyntaxProblem> problem = script::check_expression(yaml.text)) {
    report_syntax(input, *problem, variable_in(source) ? variable_fix : likely_expression_fix(yaml));
  } else if (is_unquoted_text(source)) {
    input.loader.problems.error(yaml.at, fmt::format("`{0}` is read as JavaScript; for text write \"'{0}'\", and for a "
                                                     "field start with `body.`",
                                                     source));
  } else {
    warn_of_variable(source, input);
  }
  return yaml.text;
}

}  // namespace

Value value_with(const Yaml& yaml, const std::function<Value(const Yaml&)>& of_scalar) {
  if (yaml.is(Yaml::Kind::null)) return {};
  if (yaml.is(Yaml::Kind::scalar)) return of_scalar(yaml);
  std::vector<Value> elements;
  Value::Members members;
  for (const Yaml& child : yaml.children) {
    (yaml.is(Yaml::Kind::list) ? elements.emplace_back() : members.emplace_back(child.key, Value()).second) =
        value_with(child, of_scalar);
  }
  return yaml.is(Yaml::Kind::list) ? Value::array(elements) : Value::object(members);
}

Value scalar_value(std::string text, Yaml::Style style) {
  const bool is_typed = style == Yaml::Style::plain && (text == "true" || text == "false" || json_number(text));
  return is_typed ? Value::from_json(std::move(text)) : Value::string(std::move(text));
}

Value value_of(const Input& input) {
  return value_with(input.yaml,
                    [&](const Yaml& scalar) { return scalar_value(input.loader.expand(scalar.text), scalar.style); });
}

void read_children(const Input& input, Yaml::Kind kind, const std::function<void(const Input&)>& read_child) {
  if (!input.yaml.is(kind) && !input.yaml.is(Yaml::Kind::null)) {
    throw Error(ErrorType::configuration, fmt::format("`{}` must be {}", input.name,
                                                      kind == Yaml::Kind::list ? "a list; start each entry with `- `"
                                                                               : "a map of `name: value`"));
  }
  for (const Yaml& child : input.yaml.children) {
    const Input element{child, child.key.empty() ? input.name : child.key,
                        input.type.element.empty() ? input.type : input.type.element.front(), input.loader};
    input.loader.report_at(child.at, [&] { read_child(element); });
  }
}

void read(Expression& to, const Input& input) {
  to.source = expression_in(input);
}

void read(Script& to, const Input& input) {
  if (!input.yaml.is(Yaml::Kind::scalar)) {
    throw Error(ErrorType::configuration,
                fmt::format("`{}` must be JavaScript; write `|` and put the code on the lines below", input.name));
  }
  to.source = input.yaml.text;
  if (const std::optional<script::SyntaxProblem> problem = script::check_function(to.source)) {
    report_syntax(input, *problem, variable_in(to.source) ? variable_fix : "correct it");
  } else {
    warn_of_variable(to.source, input);
  }
}

void warn_of_variable(std::string_view source, const Input& input) {
  if (const std::optional<std::string_view> variable = variable_in(source)) {
    input.loader.problems.warn(input.yaml.at, fmt::format("`${{{}}}` is taken as text; {}", *variable, variable_fix));
  }
}

void check_script_file(std::string_view name, std::string_view source) {
  if (!is_utf8(source)) throw Error(ErrorType::configuration, fmt::format("{} is not UTF-8; save it as UTF-8", name));
  if (const std::optional<script::SyntaxProblem> problem = script::check_function(source)) {
    throw Error(ErrorType::configuration, fmt::format("line {} of {} is not valid JavaScript ({}); the file holds the "
                                                      "body of a function",
                                                      problem->line, name, problem->message));
  }
}

}  // namespace millrace::engine
