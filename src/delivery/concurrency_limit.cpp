#include "delivery/concurrency_limit.hpp"

#include <algorithm>
#include <cmath>

namespace millrace::delivery {
namespace {

/// A wait this short is no sign of a queue: threads and batches cause as much.
constexpr double harmless_wait = 0.015;

}  // namespace

double ConcurrencyLimit::capacity() const {
  return recent_seconds_ ? static_cast<double>(limit_) / std::max(*recent_seconds_, 1e-6) : 0;
}

void ConcurrencyLimit::started(Time now) {
  if (!round_) round_ = Round{.began = now};
  account(now);
  round_->peak = std::max(round_->peak, ++running_);
}

void ConcurrencyLimit::ended(Duration took, Time now) {
  account(now);
  --running_;
  recent_seconds_ = std::lerp(recent_seconds_.value_or(to_seconds(took)), to_seconds(took), 0.125);
  if (fixed_ || ++round_->ended < least_) return;
  const double seconds = to_seconds(now - round_->began);
  if (round_->ended < limit_ && seconds < 1 + 2 * unhurried_seconds_.value_or(0)) return;
  adjust(std::max(seconds, 1e-6));
  round_ = Round{.began = now, .peak = running_};
}

void ConcurrencyLimit::account(Time now) {
  round_->run_seconds += static_cast<double>(running_) * to_seconds(now - accounted_);
  accounted_ = now;
}

void ConcurrencyLimit::adjust(double round_seconds) {
  const auto ended = static_cast<double>(round_->ended);
  const Load load{.running = round_->run_seconds / round_seconds, .seconds_a_run = round_->run_seconds / ended};
  const auto is_unhurried = [&] { return load.seconds_a_run <= *unhurried_seconds_ * 1.15 + harmless_wait; };

  unhurried_seconds_ = std::min(unhurried_seconds_.value_or(load.seconds_a_run), load.seconds_a_run);
  if (!is_unhurried() && is_slower_by_itself(load)) unhurried_seconds_ = load.seconds_a_run;

  if (is_unhurried()) {
    before_cuts_.reset();
    limit_ = 2 * std::min(limit_, round_->peak);
  } else {
    const double enough = ended / round_seconds * (*unhurried_seconds_ * 1.3 + 1.5 * harmless_wait);
    limit_ = std::clamp(static_cast<std::size_t>(std::ceil(enough)), limit_ / 2, limit_ + limit_ / 4);
  }
  limit_ = std::clamp(limit_, least_, most);
}

/// True when fewer runs at once have not made them quicker, so that they were not queueing.
bool ConcurrencyLimit::is_slower_by_itself(Load load) {
  if (limit_ == least_) return true;
  if (before_cuts_ && load.running <= before_cuts_->running) {
    if (load.running > 0.8 * before_cuts_->running) return false;
    if (load.seconds_a_run > 0.9 * before_cuts_->seconds_a_run) return true;
  }
  before_cuts_ = load;
  return false;
}

}  // namespace millrace::delivery
