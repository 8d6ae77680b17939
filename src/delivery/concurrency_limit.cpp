#include "delivery/concurrency_limit.hpp"

#include <algorithm>
#include <cmath>

namespace millrace::delivery {
namespace {

/// The queue that keeps a step busy, as a share of the runs that make progress.
constexpr double queue_share = 0.3;
constexpr Duration long_round = 1s;

}  // namespace

double ConcurrencyLimit::capacity() const {
  return recent_seconds_ ? static_cast<double>(limit_) / std::max(*recent_seconds_, 1e-6) : 0;
}

void ConcurrencyLimit::started(std::size_t queued, Time now) {
  if (!round_) round_ = Round{.began = now};
  account(queued, now);
  round_->peak = std::max(round_->peak, ++running_);
}

void ConcurrencyLimit::ended(Duration took, std::size_t queued, Time now) {
  account(queued, now);
  --running_;
  recent_seconds_ = std::lerp(recent_seconds_.value_or(to_seconds(took)), to_seconds(took), 0.125);
  round_->longest_run = std::max(round_->longest_run, took);
  if (fixed_ || ++round_->ended < least_ || now < round_->not_before) return;
  if (round_->ended < limit_ && now - round_->began < long_round + from_seconds(*recent_seconds_)) return;
  adjust(std::max(to_seconds(now - round_->began), 1e-6));
  const Duration shortest = round_->queued_seconds > 0 ? std::min(round_->longest_run, 5 * long_round) : 0s;
  round_ = Round{.began = now, .not_before = now + shortest, .peak = running_};
}

void ConcurrencyLimit::account(std::size_t queued, Time now) {
  const double seconds = to_seconds(now - accounted_);
  // The items of a loop queue one by one.
  queued = std::min(queued, running_);
  round_->working_seconds += static_cast<double>(running_ - queued) * seconds;
  round_->queued_seconds += static_cast<double>(queued) * seconds;
  accounted_ = now;
}

void ConcurrencyLimit::adjust(double round_seconds) {
  const Round& round = *round_;
  const double useful_queue = round.working_seconds * queue_share;
  if (round.queued_seconds <= useful_queue / 2) {
    limit_ = 2 * std::min(limit_, round.peak);
  } else {
    const auto enough = static_cast<std::size_t>(std::ceil((round.working_seconds + useful_queue) / round_seconds));
    limit_ = std::clamp(enough, limit_ / 2, 2 * limit_);
  }
  limit_ = std::clamp(limit_, least_, most);
}

}  // namespace millrace::delivery
