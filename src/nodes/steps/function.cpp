#include "nodes/node.hpp"

namespace millrace::nodes {
namespace {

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
