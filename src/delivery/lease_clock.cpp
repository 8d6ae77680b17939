#include "delivery/lease_clock.hpp"

#include <algorithm>

#include "sqs/limits.hpp"

namespace millrace::delivery {

LeaseClock::LeaseClock(Time received, std::optional<Seconds> timeout)
    : received_(received),
      length_(std::max(timeout.value_or(sqs::default_visibility_timeout), shortest)),
      expires_(received + timeout.value_or(shortest)),
      may_last_until_(expires_),
      renew_at_(received + (expires_ - received) / 2),
      certain_(timeout.has_value()) {}

bool LeaseClock::is_due(Time now) const {
  return now + Duration(certain_ ? length_ : shortest) / 8 >= renew_at_;
}

std::optional<Seconds> LeaseClock::begin_renewal(Time now) {
  renew_at_ = Time::max();
  const Seconds timeout = std::min(length_, longest(now));
  if (timeout == 0s || now + timeout <= expires_) return std::nullopt;
  may_last_until_ = now + timeout;
  return timeout;
}

void LeaseClock::renewed(Time asked_at, Seconds timeout) {
  certain_ = true;
  expires_ = asked_at + timeout;
  // One that the cap cut short was the last: the next is due only to find that out.
  renew_at_ = timeout < length_ ? expires_ : asked_at + Duration(timeout) / 2;
}

Seconds LeaseClock::longest(Time now) const {
  // SQS began to count before its reply came, and refuses rather than shortens what goes past its cap.
  constexpr Seconds margin = 30s;
  return std::max(std::chrono::floor<Seconds>(received_ + sqs::max_visibility_timeout - margin - now), 0s);
}

Duration LeaseClock::remaining(Time now) const {
  return std::max(may_last_until_, now) - now;
}

}  // namespace millrace::delivery
