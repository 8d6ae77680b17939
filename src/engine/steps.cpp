#include "engine/steps.hpp"

#include <algorithm>

#include "base/backoff.hpp"
#include "engine/pipeline.hpp"
#include "engine/probe.hpp"
#include "engine/stage.hpp"

namespace millrace::engine {
namespace {

constexpr Backoff retry_pause{200ms, 10s};

/// The attempts that one message has had at one step.
class Retries {
 public:
  /// Counts a failure, and tells whether another attempt follows.
  bool allow(const Stage& stage, const Error& error) {
    // SQS would refuse the same message in the same way.
    if (error.type == ErrorType::invalid_message || error.type == ErrorType::message_too_large) return false;
    const bool timed_out = error.type == ErrorType::timeout || error.type == ErrorType::script_timeout;
    return ++(timed_out ? timeouts_ : failures_) <= stage.retries_allowed(timed_out);
  }

  int made() const { return timeouts_ + failures_; }

 private:
  int timeouts_ = 0;
  int failures_ = 0;
};

bool changes_vars(const StepStats& stats) {
  const auto* function = std::get_if<script::Function>(std::get_if<ScriptAction>(&stats.step->behaviour));
  return !stats.step->into.empty() || (function != nullptr && function->source.contains("vars"));
}

}  // namespace

Steps::Steps(const StepList& list, Pipeline& pipeline) : pipeline_(pipeline) {
  const auto earlier_steps = std::ssize(pipeline.step_stats());
  for (const std::shared_ptr<const StepDefinition>& step : list)
    stages_.push_back(std::make_unique<Stage>(step, pipeline));
  fifo_sends_end_ = pipeline.fifo_sends().size();
  may_change_vars_ =
      std::any_of(pipeline.step_stats().begin() + earlier_steps, pipeline.step_stats().end(), changes_vars);
}

Steps::Steps(Steps&&) noexcept = default;
Steps::~Steps() = default;

std::span<const std::string> Steps::fifo_sends() const {
  return std::span(pipeline_.fifo_sends()).first(fifo_sends_end_);
}

Task<Ending> Steps::run(Run& run) {
  Loop& loop = pipeline_.loop();
  Probe* probe = pipeline_.host().probe;
  Retries retries;
  for (Stage::Rest rest = stages_; !rest.empty();) {
    const std::optional<Message> before = probe == nullptr ? std::nullopt : std::optional(run.message);
    const Time start = probe == nullptr ? Time() : loop.now();
    auto [completed, ending] = co_await Stage::attempt_from(rest, run);
    if (probe != nullptr) probe->ran(pipeline_.name(), rest.front()->step(), *before, run, ending, loop.now() - start);
    rest = rest.subspan(completed);
    if (completed > 0) retries = {};

    if (ending.failure && retries.allow(*rest.front(), ending.failure->error)) {
      co_await Sleep(loop, retry_pause.jittered(retries.made(), loop.random()));
      continue;
    }
    if (ending.failure) {
      ending = co_await recover(*rest.front(), std::move(ending), run);
      rest = rest.subspan(1);
      retries = {};
    }
    if (!ending.goes_on()) co_return std::move(ending);
  }
  co_return Ending::next();
}

Task<Ending> Steps::recover(Stage& stage, Ending failed, Run& run) {
  const OnError* on_error = stage.on_error(*failed.failure);
  if (on_error == nullptr || on_error->action == OnError::Action::fail) co_return failed;
  pipeline_.note_handled(run.source, *failed.failure, on_error->action);
  if (on_error->action == OnError::Action::drop) co_return Ending::dropped();
  run.message.locals = with_member(run.message.locals, "error", failed.failure->as_value());
  if (on_error->action == OnError::Action::go_on) co_return Ending::next();
  const std::uint64_t step_failed = run.source.step_failed;
  const Ending ending = co_await stage.error_steps().run(run);
  // A `fail` is there to keep the message. Taken as a failure of its own, it would have an outage dead-letter them all.
  if (ending.failure && ending.failure->error.type == ErrorType::failed && failed.failure->error.is_outage()) {
    run.source.step_failed = step_failed;
    co_return failed;
  }
  co_return ending.goes_on() ? Ending::finished() : ending;
}

}  // namespace millrace::engine
