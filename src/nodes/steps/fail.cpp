#include "base/text.hpp"
#include "nodes/node.hpp"

namespace millrace::nodes {
namespace {

class Fail final : public Step {
 public:
  struct Settings {
    void describe(Fields& fields) {
      fields.add("reason", reason, "Why. It is logged, and becomes `error.message`.").form(Field::Form::shorthand);
      fields.add(
          "only", only,
          "In a batch: the index of a record, or a list of them. Only their messages fail, and the run goes on.");
    }

    static void check(Check& check) {
      const std::optional<TriggerFacts>& trigger = check.loader.pipeline.trigger;
      if (check.has("only") && trigger && !trigger->batches) {
        check.error("only", "`only` picks from a batch; remove it, or give the `sqs` trigger a `batch`");
      }
    }

    Dynamic<std::string> reason{"a fail step was reached"};
    std::optional<Dynamic<Value>> only;
  };

  Fail(Settings settings, Pipeline& /*pipeline*/) : settings_(std::move(settings)) {}

  Task<Ending> run(Call& call) override {
    const Failure failure{Error(ErrorType::failed, call.get(settings_.reason)), call.step.label};
    const std::optional<Value> only = call.get(settings_.only);
    if (!only) co_return Ending::failed(failure.error, failure.step);
    for (const Value& element : only->kind() == Value::Kind::array ? only->elements() : std::vector{*only}) {
      const std::optional<std::size_t> index = parse_number<std::size_t>(element.bytes());
      if (!index) throw Error(ErrorType::invalid_request, "`only` must be an index from 0, or a list of them");
      call.run.source.fail_element(*index, failure);
    }
    co_return Ending::next();
  }

 private:
  Settings settings_;
};

}  // namespace

StepType fail_step() {
  return step_type<Fail>({
      .name = "fail",
      .category = "Flow",
      .summary = "Fails the message, with a reason.",
      .example = "fail: \"order {{ body.id }} has no customer\"",
      .kind = StepKind::transform,
  });
}

}  // namespace millrace::nodes
