#pragma once

#include <algorithm>
#include <cmath>

#include "base/time.hpp"

namespace millrace::delivery {

/// Says how many messages may be asked for, so that no more than a given number a second arrive.
class RateLimit {
 public:
  RateLimit(double per_second, int max_messages, Time now)
      : per_second_(per_second),
        step_(std::clamp(std::floor(per_second / 5), 1.0, static_cast<double>(max_messages))),
        allowance_(step_),
        updated_(now) {}

  /// Zero until a poll is worth its cost. Beyond one poll's worth, the allowance builds up only to cover the `lead`
  /// by which polls come before their messages, so that an idle spell earns no burst.
  double available(double asked_for, Duration lead, Time now) {
    allowance_ =
        std::min(allowance_ + per_second_ * to_seconds(now - updated_), step_ + per_second_ * to_seconds(lead));
    updated_ = now;
    return allowance_ - asked_for >= step_ ? step_ : 0;
  }

  /// When `available` will next be above zero, with no poll open.
  Time due(double asked_for) const {
    return updated_ + from_seconds((step_ + asked_for - allowance_) / per_second_) + 1us;
  }

  void spend(double messages, Duration lead, Time now) {
    available(0, lead, now);
    allowance_ -= messages;
  }

 private:
  double per_second_;
  double step_;
  double allowance_;
  Time updated_;
};

}  // namespace millrace::delivery
