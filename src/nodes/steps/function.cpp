#include <cctype>

#include "base/text.hpp"
#include "nodes/node.hpp"

namespace millrace::nodes {
namespace {

/// The name that `text` starts with; empty if there is none.
std::string_view leading_name(std::string_view text) {
  const auto fits = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter == '$'; };
  return {text.begin(), std::ranges::find_if_not(text, fits)};
}

/// As in `order => ...` and `(order, vars) => ...`.
bool starts_with_arrow_function(std::string_view text) {
  const std::size_t arrow = text.find("=>");
  if (arrow == std::string_view::npos) return false;
  const std::string_view parameters = trim(text.substr(0, arrow));
  return parameters == leading_name(parameters) ||
         (parameters.starts_with('(') && parameters.find_first_of("()", 1) == parameters.size() - 1);
}

/// The name of the function that a line starts to define; empty if it does not.
std::string_view function_defined_by(std::string_view line) {
  const std::string_view keyword = leading_name(line);
  const std::string_view name = leading_name(trim(line.substr(keyword.size())));
  if (keyword == "function") return name;
  const std::string_view value = trim(line.substr(line.find('=') + 1));
  return keyword == "const" && (leading_name(value) == "function" || starts_with_arrow_function(value)) ? name : "";
}

/// Other tools call a handler that the code defines. Here such code would pass every message on untouched.
void warn_of_uncalled_function(std::string_view source, const Check& check) {
  const std::string_view field = check.has("file") ? "file" : "code";
  if (starts_with_arrow_function(source)) {
    check.warn(field, "this function is never called; write only its statements, as in `return body.order;`");
  }
  if (source.contains("\nreturn")) return;
  for (const std::string_view line : split(source, '\n')) {
    const std::string_view name = function_defined_by(line);
    if (name.empty() || source.find(name) != source.rfind(name)) continue;
    check.warn(field, fmt::format("`{0}` is never called; end the code with `return {0}(body);`, or remove it", name));
  }
}

struct FunctionSettings {
  void describe(Fields& fields) {
    fields.add("code", code, "The body of a function that sees `body`, `attributes`, `meta` and `vars`.")
        .form(Field::Form::shorthand);
    fields.add("file", file, "A file that holds the same, relative to this one.");
  }

  void check(Check& check) {
    if (check.has("code") == check.has("file")) {
      check.error("file", "`function` takes either JavaScript or `{file: PATH}`; give one of the two");
    } else if (!file.empty()) {
      check.loader.report_at(check.position_of("file"), [&] {
        code.source = check.loader.include(file);
        check_script_file(file, code.source);
      });
    }
    warn_of_uncalled_function(code.source, check);
  }

  script::Function action() const { return {code.source}; }

  Script code;
  std::string file;
};

}  // namespace

StepType function_step() {
  return script_step_type<FunctionSettings>({
      .name = "function",
      .category = "Transform",
      .summary = "Runs JavaScript, which may change `body`, `attributes` and `vars`, or throw to fail the message.",
      .example =
          "function: |\n  if (!(body.total > 0)) throw new Error(\"total must be positive\");\n  body.checked = true;",
      .result = "What it returns. With no `return`, the body goes on as it was left.",
      .fetches = true,
  });
}

}  // namespace millrace::nodes
