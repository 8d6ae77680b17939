#pragma once

#include <functional>
#include <memory>

#include "base/future.hpp"

namespace millrace {

/// Runs blocking work, such as a sync to disk, off the loop, one job at a time and in order.
class BackgroundThread {
 public:
  explicit BackgroundThread(Loop& loop);
  BackgroundThread(const BackgroundThread&) = delete;
  BackgroundThread& operator=(const BackgroundThread&) = delete;
  /// Finishes the jobs that it was given.
  ~BackgroundThread();

  /// The future throws what `job` threw. A job runs even if its future is dropped, so it must own what it uses, or
  /// use only what outlives this object.
  Future<> run(std::function<void()> job);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace millrace
