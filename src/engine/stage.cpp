#include "engine/stage.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/task_group.hpp"
#include "engine/attributes.hpp"
#include "engine/pipeline.hpp"
#include "engine/probe.hpp"
#include "engine/turns.hpp"

namespace millrace::engine {
namespace {

/// A FIFO send that never left, because one before it failed.
bool was_held_back(const Ending& ending, const Run& run) {
  return run.turns != nullptr && ending.failure && ending.failure->error.type == ErrorType::cancelled;
}

}  // namespace

Stage::Stage(std::shared_ptr<const StepDefinition> step, Pipeline& pipeline)
    : step_(std::move(step)),
      pipeline_(pipeline),
      bit_(std::uint64_t{1} << (pipeline.step_stats().size() % 64)),
      stats_(pipeline.add_stats(*step_)) {
  const StepPolicy& own = step_->policy;
  const StepPolicy inherited = step_->is_container() ? StepPolicy{} : pipeline.definition().defaults;
  timeout_ = own.timeout ? own.timeout : inherited.timeout;
  if (!timeout_ && !step_->is_container()) timeout_ = StepPolicy::default_timeout;
  retry_on_fail_ = own.retry_on_fail.value_or(inherited.retry_on_fail.value_or(0));
  retry_on_timeout_ = own.retry_on_timeout.value_or(inherited.retry_on_timeout.value_or(0));
  if (const StepFactory* make = std::get_if<StepFactory>(&step_->behaviour)) behaviour_ = (*make)(pipeline);
  if (std::optional<std::string> queue = behaviour_ ? behaviour_->fifo_queue(nullptr) : std::nullopt) {
    pipeline.fifo_sends().push_back(std::move(*queue));
  }
  next_send_ = pipeline.fifo_sends().size();
  if (own.on_error) own_error_steps_.emplace(own.on_error->steps, pipeline);
}

const OnError* Stage::on_error(const Failure& failure) const {
  if (step_->policy.on_error) return &*step_->policy.on_error;
  const std::optional<OnError>& inherited = pipeline_.definition().defaults.on_error;
  // A failure from a step inside this one has met the defaults already.
  return inherited && !step_->handles_an_error && failure.step == step_->label ? &*inherited : nullptr;
}

Steps& Stage::error_steps() {
  return own_error_steps_ ? *own_error_steps_ : pipeline_.default_error_steps();
}

script::Operation Stage::operation() const {
  script::Operation operation{
      .action = behaviour_ ? script::Evaluate{step_->arguments} : std::get<ScriptAction>(step_->behaviour),
      .timeout = timeout_.value_or(StepPolicy::default_timeout)};
  if (auto* function = std::get_if<script::Function>(&operation.action)) function->into = step_->into;
  return operation;
}

const Stage::Visit& Stage::visit(Rest rest) {
  if (pipeline_.host().probe != nullptr) rest = rest.first(1);
  std::optional<Visit>& known = rest.size() == 1 ? lone_visit_ : visit_;
  if (known) return *known;
  Visit& visit = known.emplace(Visit{});
  std::vector<script::Operation> operations;
  for (; visit.scripts < rest.size() && !rest[visit.scripts]->behaviour_; ++visit.scripts) {
    operations.push_back(rest[visit.scripts]->operation());
  }
  visit.reaches_step = visit.scripts < rest.size();
  if (visit.reaches_step && !rest[visit.scripts]->step_->arguments.empty()) {
    operations.push_back(rest[visit.scripts]->operation());
  }
  if (!operations.empty()) visit.program.emplace(std::move(operations));
  return visit;
}

Task<Stage::Progress> Stage::attempt_from(Rest rest, Run& run) {
  Stage& first = *rest.front();
  Pipeline& pipeline = first.pipeline_;
  const Visit& visit = first.visit(rest);
  if (std::optional<Ending> ending = first.behaviour_ ? std::nullopt : first.stand_in(run, {})) {
    co_return Progress{ending->goes_on() ? 1U : 0U, *ending};
  }

  std::optional<Progress> progress = Progress{};
  script::Outcome outcome;
  if (visit.program) {
    const Time start = pipeline.loop().now();
    const delivery::Congestion::Wait wait(pipeline.congestion(), start);
    outcome = co_await pipeline.host().scripts.run(*visit.program, run.scope(visit.program->reads(), pipeline.name()));
    progress = take_outcome(rest, visit, outcome, run, pipeline.loop().now() - start);
  }
  if (!progress) co_return co_await attempt_from(rest.first(1), run);
  if (progress->ending.goes_on() && visit.reaches_step) {
    progress->ending = co_await rest[visit.scripts]->perform(run, outcome.values);
    if (progress->ending.goes_on()) ++progress->completed;
  }
  co_return std::move(*progress);
}

std::optional<Stage::Progress> Stage::take_outcome(Rest rest, const Visit& visit, script::Outcome& outcome, Run& run,
                                                   Duration took) {
  Progress progress{std::min(outcome.completed, visit.scripts)};
  try {
    if (outcome.attributes) run.message.attributes = attributes_from_value(*outcome.attributes, run.message.attributes);
    if (outcome.body) run.message.set_body(std::move(*outcome.body));
    if (outcome.vars) run.message.vars = std::move(*outcome.vars);
  } catch (const Error& error) {
    if (visit.scripts > 1) return std::nullopt;
    // Nothing was taken over, so the attempt stands where it began.
    progress.completed = 0;
    outcome.failure = error;
  }
  if (outcome.failure) {
    progress.ending = Ending::failed(std::move(*outcome.failure), rest[progress.completed]->step_->label);
  } else if (outcome.filtered) {
    progress.ending = Ending::dropped();
  }
  const std::size_t touched = progress.completed + (progress.ending.goes_on() ? 0 : 1);
  for (std::size_t index = 0; index < touched; ++index) {
    rest[index]->count(run.source, index < progress.completed ? Ending::next() : progress.ending, took / touched);
  }
  return progress;
}

Task<Ending> Stage::perform(Run& run, Arguments arguments) {
  Call call{*step_, run, run.message, arguments};
  if (run.turns != nullptr) {
    if (!co_await wait_for_turn(call)) co_return Ending::finished();
  }
  Semaphore::Permit place;
  if (Semaphore* places = behaviour_->places()) {
    const delivery::Congestion::Wait wait(pipeline_.congestion(), pipeline_.loop().now());
    place = co_await places->acquire();
  }
  const Time start = pipeline_.loop().now();
  // The steps inside a branch change the message as they go, and a retry or an `on_error` must get it as it was.
  const bool may_recover = step_->type->kind == StepKind::branch &&
                           (retry_on_fail_ + retry_on_timeout_ > 0 || timeout_ || step_->policy.on_error);
  const std::optional<Message> before = may_recover ? std::optional(run.message) : std::nullopt;
  Ending ending;
  try {
    if (const std::optional<Ending> instead = stand_in(run, arguments)) {
      ending = *instead;
    } else {
      ending = co_await call_in_time(call);
    }
  } catch (...) {
    ending = Ending::failed(to_error(std::current_exception()), step_->label);
  }
  if (step_->type->kind == StepKind::batched_action && was_held_back(ending, run))
    co_return co_await perform(run, arguments);
  if (ending.failure && before) run.message = *before;
  if (ending.failure && step_->is_container()) run.source.withdraw_deletes(call.spot());
  count(run.source, ending, pipeline_.loop().now() - start);
  co_return ending;
}

Task<bool> Stage::wait_for_turn(const Call& call) const {
  const Run& run = call.run;
  const StepKind kind = step_->type->kind;
  // A branch with a timeout waits here, where that does not count the time that earlier items take.
  if (kind == StepKind::transform || (kind == StepKind::branch && !timeout_)) co_return true;
  if (!co_await run.turns->take(run.turn)) co_return false;
  if (kind != StepKind::batched_action) co_return true;
  while (would_overtake(call)) {
    if (!co_await run.turns->give_way(run.turn)) co_return false;
  }
  if (!co_await run.turns->gather(run.turn, next_send_)) co_return false;
  // An item that was released with this one may have failed since.
  co_return !run.turns->has_failed_before(run.turn);
}

bool Stage::would_overtake(const Call& call) const {
  const std::span<const std::string> ahead = call.run.turns->sends_ahead();
  if (ahead.empty()) return false;
  const std::optional<std::string> own = behaviour_->fifo_queue(&call);
  return own && std::ranges::any_of(ahead, [&](const std::string& queue) { return queue.empty() || queue == *own; });
}

Task<Ending> Stage::call_in_time(Call& call) {
  if (!timeout_) return behaviour_->run(call);
  return with_timeout(pipeline_.loop(), *timeout_ + behaviour_->planned_wait(call), behaviour_->run(call), [this] {
    return Error(ErrorType::timeout, fmt::format("the step did not end within {}", format_duration(*timeout_)),
                 "Check what it waits for, or raise its `timeout`.");
  });
}

std::optional<Ending> Stage::stand_in(Run& run, Arguments arguments) {
  Probe* probe = pipeline_.host().probe;
  if (probe == nullptr) return std::nullopt;
  Call call{*step_, run, run.message, arguments};
  try {
    return probe->stand_in(pipeline_.name(), call);
  } catch (const Error& error) {
    return Ending::failed(error, step_->label);
  }
}

void Stage::count(Source& source, const Ending& ending, Duration took) {
  ++(ending.failure ? stats_.failed : (ending.kind == Ending::Kind::dropped ? stats_.dropped : stats_.succeeded));
  stats_.latency.record(took);
  if (!ending.failure) {
    source.steps_passed |= bit_;
  } else if (ending.failure->step == step_->label) {
    source.step_failed = bit_;
  }
}

}  // namespace millrace::engine
