#pragma once

#include <vector>

#include "base/loop.hpp"

namespace millrace {

/// A loop with no I/O and no other threads, whose clock jumps to the next timer. The same seed gives the same run.
class VirtualLoop final : public Loop {
 public:
  explicit VirtualLoop(std::uint64_t seed = 1) : Loop(Random(seed)) {}

  Time now() const override { return now_; }
  WallTime wall_time() const override;
  void post(std::function<void()> action) override { posted_.push_back(std::move(action)); }

  /// Runs all that is due within `duration`, and leaves the clock at its end.
  void run_for(Duration duration);

 private:
  /// Throws if nothing could ever happen again.
  void wait_until(std::optional<Time> deadline) override;

  Time now_{24h};
  std::vector<std::function<void()>> posted_;
};

}  // namespace millrace
