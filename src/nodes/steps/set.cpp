#include "nodes/node.hpp"
#include "script/syntax.hpp"

namespace millrace::nodes {
namespace {

struct SetSettings {
  void describe(Fields& fields) {
    fields.add("fields", assignments, "An expression for each path, such as `tax` or `customer.address[0].city`.")
        .required()
        .form(Field::Form::whole);
  }

  static void check(Check& check) {
    if (!check.has("fields")) return;
    for (const Yaml& assignment : check.yaml.find("fields")->children) {
      if (const std::optional<script::SyntaxProblem> problem = script::check_path(assignment.key)) {
        check.loader.problems.error(assignment.key_at,
                                    fmt::format("`{}` is not a path ({}); write it as `customer.name` or `items[0]`",
                                                assignment.key, problem->message));
      } else if (assignment.key.starts_with("body.")) {
        check.loader.problems.warn(assignment.key_at,
                                   "paths start inside the body, so this sets a field named `body`; leave out `body.`");
      } else if (assignment.key.starts_with("attributes.") || assignment.key.starts_with("vars.")) {
        check.loader.problems.warn(
            assignment.key_at,
            fmt::format(
                "`set` changes only the body; assign to `{0}` in a `function`, or for the body's own field write "
                R"('["{0}"]{1}')",
                assignment.key.substr(0, assignment.key.find('.')), assignment.key.substr(assignment.key.find('.'))));
      }
    }
  }

  script::Set action() const {
    script::Set set;
    for (const auto& [path, expression] : assignments) set.expressions_by_path.emplace_back(path, expression.source);
    return set;
  }

  Entries<Expression> assignments;
};

}  // namespace

StepType set_step() {
  return script_step_type<SetSettings>({
      .name = "set",
      .category = "Transform",
      .summary = "Assigns fields of the body, in order. Each value is an expression, so text needs its own quotes.",
      .example = "set: {tax: body.total * 0.2, status: \"'taxed'\"}",
  });
}

}  // namespace millrace::nodes
