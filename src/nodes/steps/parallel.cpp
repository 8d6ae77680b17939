#include <map>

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

    call.message.vars = merged_vars(call.message.vars, copies);
    std::vector<Value> bodies;
    bodies.reserve(copies.size());
    for (const Copy& copy : copies) {
      bodies.push_back(copy.ending.kind == Ending::Kind::dropped ? Value() : copy.run.message.body());
    }
    if (call.wants_result()) call.give(Value::array(bodies));
    co_return Ending::next();
  }

 private:
  struct Copy {
    Run run;
    Ending ending;
  };

  /// Where several branches changed one member, the last of them wins.
  static Value merged_vars(const Value& before, const std::vector<Copy>& copies) {
    if (std::ranges::all_of(copies, [&](const Copy& copy) { return copy.run.message.vars == before; })) return before;
    const Value::Members original = before.members();
    Value::Members merged = original;
    std::map<std::string, std::size_t> positions;
    for (std::size_t index = 0; index < merged.size(); ++index) positions.emplace(merged[index].first, index);
    for (const Copy& copy : copies) {
      for (const auto& [name, value] : copy.run.message.vars.members()) {
        const std::size_t at = positions.emplace(name, merged.size()).first->second;
        if (at == merged.size()) {
          merged.emplace_back(name, value);
        } else if (at >= original.size() || original[at].second != value) {
          merged[at].second = value;
        }
      }
    }
    return Value::object(merged);
  }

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
