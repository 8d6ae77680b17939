#include "nodes/node.hpp"

namespace millrace::nodes {
namespace {

struct FilterSettings {
  void describe(Fields& fields) {
    fields.add("condition", condition, "An expression that gives true to keep the message.")
        .required()
        .form(Field::Form::whole);
  }

  script::Filter action() const { return {condition.source}; }

  Expression condition;
};

}  // namespace

StepType filter_step() {
  return script_step_type<FilterSettings>({
      .name = "filter",
      .category = "Transform",
      .summary = "Keeps a message or drops it. What it drops is acknowledged, and counted.",
      .example = "filter: body.total > 0",
  });
}

}  // namespace millrace::nodes
