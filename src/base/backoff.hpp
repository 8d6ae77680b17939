#pragma once

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "base/time.hpp"

namespace millrace {

/// A pause that doubles with each failure.
struct Backoff {
  Duration first;
  Duration max;

  /// `failures` counts from 1.
  Duration after(int failures) const {
    return from_seconds(std::min(std::ldexp(to_seconds(first), failures - 1), to_seconds(max)));
  }

  /// From half of the pause to all of it: callers that failed together spread out, and none retries at once.
  Duration jittered(int failures, Random& random) const { return random.between(after(failures) / 2, after(failures)); }
};

}  // namespace millrace
