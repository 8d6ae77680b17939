#pragma once

#include <algorithm>

#include "base/loop.hpp"

namespace millrace::admin {

/// Spreads messages over time, in slices of a tenth of a second's worth. A delay earns no burst.
class Pace {
 public:
  static constexpr std::size_t largest_slice = 1000;

  /// 0 is for no limit.
  Pace(Loop& loop, int per_second) : loop_(loop), per_second_(per_second) {}

  std::size_t slice() const {
    return per_second_ == 0 ? largest_slice : std::clamp<std::size_t>(per_second_ / 10, 1, largest_slice);
  }

  /// Ends when the next `count` may go.
  Sleep admit(std::size_t count) {
    const Time now = loop_.now();
    const Time turn = std::max(due_, now);
    if (per_second_ > 0) due_ = turn + from_seconds(static_cast<double>(count) / per_second_);
    return {loop_, turn - now};
  }

 private:
  Loop& loop_;
  int per_second_;
  Time due_;
};

}  // namespace millrace::admin
