#pragma once

#include <span>

#include "engine/stats.hpp"
#include "engine/steps.hpp"

namespace millrace::engine {

/// One step of a list, with the settings that it inherits, and the making of one attempt at it.
class Stage {
 public:
  /// This stage and those after it.
  using Rest = std::span<const std::unique_ptr<Stage>>;

  struct Progress {
    /// How many stages were completed. The Ending is that of the one after them, unless it is `next`.
    std::size_t completed = 0;
    Ending ending;
  };

  Stage(std::shared_ptr<const StepDefinition> step, Pipeline& pipeline);

  /// Attempts the first of `rest`. If that is a script, the scripts that follow and the templates of the step after
  /// them go along in the same visit to JavaScript, and that step is attempted too.
  static Task<Progress> attempt_from(Rest rest, Run& run);

  const StepDefinition& step() const { return *step_; }
  int retries_allowed(bool timed_out) const { return timed_out ? retry_on_timeout_ : retry_on_fail_; }
  /// Null if the failure passes up.
  const OnError* on_error(const Failure& failure) const;
  Steps& error_steps();

 private:
  /// What runs in one visit to JavaScript when an attempt starts at this stage.
  struct Visit {
    std::size_t scripts = 0;
    /// The stage after the scripts is attempted too.
    bool reaches_step = false;
    std::optional<script::Program> program;
  };

  const Visit& visit(Rest rest);
  script::Operation operation() const;
  /// Nothing if what several scripts left is refused, since any of them may be at fault.
  static std::optional<Progress> take_outcome(Rest rest, const Visit& visit, script::Outcome& outcome, Run& run,
                                              Duration took);
  Task<Ending> perform(Run& run, Arguments arguments);
  Task<bool> wait_for_turn(const Call& call) const;
  bool would_overtake(const Call& call) const;
  Task<Ending> call_in_time(Call& call);
  std::optional<Ending> stand_in(Run& run, Arguments arguments);
  void count(Source& source, const Ending& ending, Duration took);

  std::shared_ptr<const StepDefinition> step_;
  Pipeline& pipeline_;
  std::uint64_t bit_;
  StepStats& stats_;
  std::optional<Duration> timeout_;
  int retry_on_fail_ = 0;
  int retry_on_timeout_ = 0;
  /// Null for a script.
  std::unique_ptr<Step> behaviour_;
  std::optional<Steps> own_error_steps_;
  /// The first of Pipeline::fifo_sends after this stage.
  std::size_t next_send_ = 0;
  std::optional<Visit> visit_;
  /// For when it is attempted with no other stage.
  std::optional<Visit> lone_visit_;
};

}  // namespace millrace::engine
