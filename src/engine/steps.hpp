#pragma once

#include <memory>
#include <span>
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

  /// Pipeline::fifo_sends, up to the last among these steps.
  std::span<const std::string> fifo_sends() const;
  bool may_change_vars() const { return may_change_vars_; }

 private:
  Task<Ending> recover(Stage& stage, Ending failed, Run& run);

  Pipeline& pipeline_;
  std::vector<std::unique_ptr<Stage>> stages_;
  std::size_t fifo_sends_end_ = 0;
  bool may_change_vars_ = false;
};

}  // namespace millrace::engine
