#pragma once

#include <memory>
#include <vector>

#include "engine/step.hpp"

namespace millrace::engine {

class Pipeline;
class Stage;

/// A list of steps, ready to run: in order, each with its retries and its `on_error`.
class Steps {
 public:
  Steps(const StepList& list, Pipeline& pipeline);
  Steps(Steps&&) noexcept;
  ~Steps();

  /// Never throws: a failure is an Ending.
  Task<Ending> run(Run& run);

 private:
  Task<Ending> recover(Stage& stage, Ending failed, Run& run);

  Pipeline& pipeline_;
  std::vector<std::unique_ptr<Stage>> stages_;
};

}  // namespace millrace::engine
