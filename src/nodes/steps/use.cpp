#include "engine/file/operation.hpp"
#include "nodes/node.hpp"

namespace millrace::nodes {
namespace {

class Use final : public Step {
 public:
  struct Settings {
    void describe(Fields& fields) {
      fields.add("operation", name, "A key of `operations`.")
          .kind(FieldKind::operation)
          .required()
          .form(Field::Form::shorthand);
      fields.add("with", with, "A value for each of its `params`. It may stand beside `use`.")
          .form(Field::Form::beside);
    }

    void check(Check& check) {
      if (name.empty()) return;
      check.loader.report_at(check.position_of("operation"), [&] {
        operation = read_operation(name, check.loader);
        check_parameters(check);
      });
    }

    void check_parameters(Check& check) const {
      std::vector<std::string_view> names;
      for (const auto& [parameter, fallback] : operation.params) {
        names.push_back(parameter);
        if (fallback || (check.has("with") && check.yaml.find("with")->find(parameter) != nullptr)) continue;
        check.error("with", fmt::format("`{}` needs `{}`; give it under `with`", name, parameter));
      }
      if (!check.has("with")) return;
      for (const Yaml& given : check.yaml.find("with")->children) {
        if (std::ranges::contains(names, given.key)) continue;
        check.loader.problems.error(
            given.key_at, fmt::format("`{}` has no parameter `{}`{}", name, given.key, suggestion(given.key, names)));
      }
    }

    std::string name;
    Entries<Dynamic<Value>> with;
    Operation operation;
  };

  Use(Settings settings, Pipeline& pipeline)
      : settings_(std::move(settings)), steps_(settings_.operation.steps, pipeline) {}

  Task<Ending> run(Call& call) override {
    Value::Members params;
    for (const auto& [name, fallback] : settings_.operation.params) {
      const auto given = std::ranges::find_if(settings_.with, [&](const auto& entry) { return entry.first == name; });
      params.emplace_back(name, given == settings_.with.end() ? *fallback : call.get(given->second));
    }
    // On a copy, so that a failure or a timeout leaves the caller's message, and its own `params`, as they were.
    Run inner = call.run;
    inner.message.params = Value::object(params);
    const Ending ending = co_await steps_.run(inner);
    if (ending.failure) co_return ending;

    inner.message.locals = call.message.locals;
    inner.message.params = call.message.params;
    if (call.step.into.empty()) {
      call.message = std::move(inner.message);
    } else {
      call.give(inner.message.body());
    }
    co_return ending;
  }

 private:
  Settings settings_;
  Steps steps_;
};

}  // namespace

StepType use_step() {
  return step_type<Use>({
      .name = "use",
      .category = "Flow",
      .summary = "Runs the steps of a saved operation, as if they stood here.",
      .example = "use: notify\nwith: {topic: shipped}",
      .kind = StepKind::branch,
      .result = "The body as its steps left it.",
      .fetches = true,
  });
}

}  // namespace millrace::nodes
