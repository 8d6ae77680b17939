#pragma once

#include "engine/step.hpp"

namespace millrace::engine {

/// Watches each step, and may stand in for it: for tests and trial runs. Scripts then run one step at a time.
class Probe {
 public:
  virtual ~Probe() = default;

  /// To stand in, gives the result to `call` and returns how the step ended, or throws. Nothing lets the step run.
  virtual std::optional<Ending> stand_in(std::string_view pipeline, Call& call) = 0;
  /// After each attempt.
  virtual void ran(std::string_view /*pipeline*/, const StepDefinition& /*step*/, const Message& /*before*/,
                   const Run& /*after*/, const Ending& /*ending*/, Duration /*took*/) {}
  /// After each run of something that a trigger took.
  virtual void ended(std::string_view /*pipeline*/, std::string_view /*message_id*/, const Ending& /*ending*/) {}
};

}  // namespace millrace::engine
