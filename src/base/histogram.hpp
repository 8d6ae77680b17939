#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/time.hpp"

namespace millrace {

/// Counts durations by size. Plain numbers, owned by the loop's thread; they become metrics only when asked for.
struct Histogram {
  static constexpr std::array<Duration, 18> bounds{100us, 250us, 1ms, 2500us, 5ms, 10ms, 25ms, 50ms, 100ms,
                                                   250ms, 500ms, 1s,  5s,     30s, 5min, 1h,   12h,  96h};

  void record(Duration duration) {
    ++buckets[std::ranges::lower_bound(bounds, duration) - bounds.begin()];
    ++count;
    total_seconds += to_seconds(duration);
  }

  /// Not cumulative. The last holds what is above every bound.
  std::array<std::uint64_t, bounds.size() + 1> buckets{};
  std::uint64_t count = 0;
  double total_seconds = 0;
};

}  // namespace millrace
