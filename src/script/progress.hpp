#pragma once

#include <atomic>
#include <cstdint>

namespace millrace::script {

/// Where a batch has got to. JavaScript sees the first three members as an Int32Array, so that neither side has to
/// call the other; any thread may look.
struct Progress {
  static constexpr std::int32_t none = -1;

  std::atomic<std::int32_t> job = none;
  std::atomic<std::int32_t> operation = none;
  /// Set from outside once the batch's other jobs have gone to another thread.
  std::atomic<std::int32_t> only_job = none;
  /// Set from outside to stop the job in hand, with no outcome.
  std::atomic<bool> interrupted = false;
};

}  // namespace millrace::script
