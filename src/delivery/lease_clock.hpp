#pragma once

#include <optional>

#include "base/time.hpp"

namespace millrace::delivery {

/// When one received message becomes visible again, and when and by how much to put that off.
class LeaseClock {
 public:
  /// The least visibility timeout that leaves time for a renewal. A consumer asks for no less.
  static constexpr Seconds shortest = 2s;

  /// If the `timeout` of the receive is unknown, the first renewal comes as early as the shortest would need.
  LeaseClock(Time received, std::optional<Seconds> timeout);

  /// Never, once SQS's 12 hours are used up.
  Time renew_at() const { return renew_at_; }
  /// A little early too, so that renewals share calls.
  bool is_due(Time now) const;
  /// What to ask for now. Nothing, and no more renewals, if the 12 hours leave nothing to gain.
  std::optional<Seconds> begin_renewal(Time now);
  void renewed(Time asked_at, Seconds timeout);
  void retry_at(Time when) { renew_at_ = when; }

  /// The longest timeout that SQS still allows.
  Seconds longest(Time now) const;
  /// How long the message may stay hidden if nothing more is asked for.
  Duration remaining(Time now) const;
  /// True when somebody else may have received the message.
  bool lapsed(Time now) const { return certain_ && now >= expires_; }

 private:
  Time received_;
  Seconds length_;
  Time expires_;
  /// Later than `expires_` while a renewal is unconfirmed.
  Time may_last_until_;
  Time renew_at_;
  bool certain_;
};

}  // namespace millrace::delivery
