#include "nodes/node.hpp"

namespace millrace::nodes {
namespace {

class Switch final : public Step {
 public:
  struct Case {
    void describe(Fields& fields) {
      fields.add("when", when, "An expression that gives true to take this case.").defaults_to("always");
      fields.add("steps", steps, "What is done in this case.").required();
    }

    std::optional<Expression> when;
    StepList steps;
  };

  struct Settings {
    void describe(Fields& fields) {
      fields.add("cases", cases, "The first that matches is taken.").required().form(Field::Form::whole);
    }

    void check(Check& check) const {
      const auto otherwise = std::ranges::find_if(cases, [](const Case& each) { return !each.when; });
      const std::size_t next = otherwise - cases.begin() + 1;
      if (next >= cases.size()) return;
      check.loader.problems.error(
          check.yaml.find("cases")->children[next].at,
          "this case is never reached, since the one before it has no `when`; put that one last");
    }

    std::vector<Case> cases;
  };

  Switch(const Settings& settings, Pipeline& pipeline) : pipeline_(pipeline) {
    const Duration timeout = pipeline.definition().defaults.timeout.value_or(StepPolicy::default_timeout);
    for (const Case& each : settings.cases) {
      Branch& branch = branches_.emplace_back(Branch{std::nullopt, Steps(each.steps, pipeline)});
      if (each.when)
        branch.condition.emplace(std::vector<script::Operation>{{script::Filter{each.when->source}, timeout}});
    }
  }

  Task<Ending> run(Call& call) override {
    for (Branch& branch : branches_) {
      if (branch.condition) {
        const script::Outcome outcome = co_await pipeline_.host().scripts.run(
            *branch.condition, call.run.scope(branch.condition->reads(), pipeline_.name()));
        if (outcome.failure) throw Error(*outcome.failure);
        if (outcome.filtered) continue;
      }
      co_return co_await branch.steps.run(call.run);
    }
    co_return Ending::next();
  }

 private:
  struct Branch {
    std::optional<script::Program> condition;
    Steps steps;
  };

  Pipeline& pipeline_;
  std::deque<Branch> branches_;
};

}  // namespace

StepType switch_step() {
  return step_type<Switch>({
      .name = "switch",
      .category = "Flow",
      .summary = "Runs the steps of the first case that matches, and then goes on. If none matches, it just goes on.",
      .example = "switch:\n  - when: body.total > 1000\n    steps: [{sqs_send: {queue: review}}]\n  - steps: "
                 "[{sqs_send: {queue: billing}}]",
      .kind = StepKind::branch,
  });
}

}  // namespace millrace::nodes
