#pragma once

#include "base/loop.hpp"
#include "net/http.hpp"

namespace millrace::aws {

/// The time as AWS has it, which signatures and expiry dates go by.
class Clock {
 public:
  explicit Clock(Loop& loop) : loop_(loop) {}

  WallTime now() const { return loop_.wall_time() + skew_; }
  /// Follows the Date of `refusal`, if that is so far from `signed_at` as to be the cause; gives whether it was.
  bool learn_from(const net::HttpResponse& refusal, WallTime signed_at);

 private:
  Loop& loop_;
  WallTime::duration skew_{};
};

}  // namespace millrace::aws
