#include "base/task_group.hpp"
#include "nodes/node.hpp"

namespace millrace::nodes {
namespace {

class Parallel final : public Step {
 public:
  struct Settings {
    void describe(Fields& fields) {
      fields.add("branches", branches, "Each is a list of steps, and gets its own copy of the message.")
          .required()
          .form(Field::Form::whole);
    }

    std::vector<StepList> branches;
  };

  Parallel(const Settings& settings, Pipeline& pipeline) : loop_(pipeline.loop()) {
    for (const StepList& steps : settings.branches) branches_.emplace_back(steps, pipeline);
  }

  Task<Ending> run(Call& call) override {
    std::vector<Copy> copies(branches_.size(), Copy{Run{call.run.source, call.message, call.run.place}});
    std::vector<Task<>> running;
    running.reserve(branches_.size());
    for (std::size_t index = 0; index < branches_.size(); ++index) {
      copies[index].run.place += fmt::format("/{}", index);
      running.push_back(run_branch(branches_[index], copies[index]));
    }
    co_await when_all(loop_, std::move(running));
    for (const Copy& copy : copies) {
      if (copy.ending.failure) co_return copy.ending;
    }

    const Value vars_before = call.message.vars;
    std::vector<Value> bodies;
    for (const Copy& copy : copies) {
      bodies.push_back(copy.ending.kind == Ending::Kind::dropped ? Value() : copy.run.message.body());
      for (const auto& [name, value] : copy.run.message.vars.members()) {
        if (vars_before.member(name) != value) call.message.vars = with_member(call.message.vars, name, value);
      }
    }
    if (call.wants_result()) call.give(Value::array(bodies));
    co_return Ending::next();
  }

 private:
  struct Copy {
    Run run;
    Ending ending;
  };

  static Task<> run_branch(Steps& steps, Copy& copy) { copy.ending = co_await steps.run(copy.run); }

  Loop& loop_;
  std::vector<Steps> branches_;
};

}  // namespace

StepType parallel_step() {
  return step_type<Parallel>({
      .name = "parallel",
      .category = "Flow",
      .summary =
          "Runs lists of steps side by side, waits for all, and fails if any did. What they put in `vars` is kept, "
          "and the body stays as it was.",
      .example = "parallel:\n  - [{sqs_send: {queue: billing}}]\n  - [{sqs_send: {queue: shipping}}]",
      .kind = StepKind::fan_out,
      .result = "An array of the branches' last bodies, with null for one that was dropped.",
  });
}

}  // namespace millrace::nodes
