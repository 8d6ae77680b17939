#pragma once

#include <optional>
#include <span>

#include "script/context.hpp"
#include "script/job.hpp"
#include "script/progress.hpp"

namespace millrace::script {

/// Looks in on a running script every few milliseconds, on its own thread, and stops it when it must.
class Watchdog {
 public:
  Watchdog(const Context& context, const Progress& progress);

  /// Call it before each batch; and with no jobs after, so that our own code is left to finish.
  void watch(std::span<const SharedJob> jobs);
  /// Why it stopped the batch, if that is the fault of the job in hand.
  const std::optional<Error>& verdict() const { return verdict_; }

 private:
  void arm();
  bool must_stop();
  bool is_over_memory_limit();

  const Context& context_;
  const Progress& progress_;
  std::span<const SharedJob> jobs_;
  std::optional<Error> verdict_;
  /// The job and the operation at the last look, and when they were first seen.
  std::pair<int, int> position_;
  Time since_;
  std::size_t resident_threshold_;
};

}  // namespace millrace::script
