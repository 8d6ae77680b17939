#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "base/time.hpp"

namespace millrace::delivery {

/// Counts the runs that are stuck in a queue inside a pipeline. A wait of a tick or two does not count: threads and
/// batches cause as much.
class Congestion {
 public:
  static constexpr Duration tick = 15ms;

  /// A run's wait, for as long as it lives.
  class Wait {
   public:
    Wait(Congestion& congestion, Time now) : congestion_(congestion), tick_(congestion.advance(now)) { ++count(); }
    Wait(const Wait&) = delete;
    Wait& operator=(const Wait&) = delete;
    ~Wait() { --count(); }

   private:
    std::size_t& count() {
      const std::int64_t age = congestion_.tick_ - tick_;
      if (age == 0) return congestion_.of_this_tick_;
      return age == 1 ? congestion_.of_last_tick_ : congestion_.stuck_;
    }

    Congestion& congestion_;
    std::int64_t tick_;
  };

  std::size_t stuck(Time now) {
    advance(now);
    return stuck_;
  }

 private:
  std::int64_t advance(Time now) {
    const std::int64_t present = now.time_since_epoch() / tick;
    for (int shift = 0; shift < 2 && tick_ + shift < present; ++shift) {
      stuck_ += std::exchange(of_last_tick_, std::exchange(of_this_tick_, 0));
    }
    return tick_ = present;
  }

  std::int64_t tick_ = 0;
  std::size_t of_this_tick_ = 0;
  std::size_t of_last_tick_ = 0;
  std::size_t stuck_ = 0;
};

}  // namespace millrace::delivery
