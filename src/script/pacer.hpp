#pragma once

#include <algorithm>

#include "base/time.hpp"

namespace millrace::script {

/// Says when to hand gathered jobs to a thread. Waking one costs as much as thirty filters do, so a fast stream is
/// handed over once a millisecond. Where waiting brings no more jobs, because they are waiting for these, it stops.
class Pacer {
 public:
  /// Ask when the loop has nothing else ready, and again at the time given, until that is `now`.
  Time hand_over_at(Time now, std::size_t gathered) {
    const Time due = last_hand_over_ + interval;
    if (gathered_before_wait_ == 0 && now < due && now >= next_try_ && gathered >= few && gathered < plenty) {
      gathered_before_wait_ = gathered;
      return due;
    }
    if (gathered_before_wait_ > 0) {
      const bool paid = gathered > gathered_before_wait_ && gathered >= worthwhile;
      misses_ = paid ? 0 : std::min(misses_ + 1, most_misses);
      if (misses_ >= most_misses) next_try_ = now + rest;
    }
    gathered_before_wait_ = 0;
    last_hand_over_ = now;
    return now;
  }

 private:
  static constexpr Duration interval = 1ms;
  static constexpr Duration rest = 50ms;
  static constexpr std::size_t few = 4;
  static constexpr std::size_t worthwhile = 32;
  static constexpr std::size_t plenty = 64;
  static constexpr int most_misses = 3;

  Time last_hand_over_;
  Time next_try_;
  std::size_t gathered_before_wait_ = 0;
  int misses_ = 0;
};

}  // namespace millrace::script
