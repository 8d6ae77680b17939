#include "delivery/poll_control.hpp"

#include <utility>

#include "base/backoff.hpp"

namespace millrace::delivery {
namespace {

constexpr Backoff after_failure{500ms, 10s};
constexpr Backoff after_early_empty{50ms, 1s};
/// A poll is rounded up towards a full one only with messages that will start within so many seconds.
constexpr double soon = 0.5;

}  // namespace

PollControl::PollControl(Settings settings, Time now) : settings_(settings), faded_at_(now) {
  if (settings.rate) rate_.emplace(*settings.rate, settings.max_messages, now);
}

std::optional<Poll> PollControl::next(Demand demand, Time now) {
  due_.reset();
  if (open_ + 1 > window_) return std::nullopt;
  if (now < not_before_) {
    due_ = not_before_;
    return std::nullopt;
  }
  double messages = wanted(demand, now);
  if (messages >= 1 && rate_) {
    messages = std::min(messages, rate_->available(asked_for_, lead(), now));
    if (messages < 1) due_ = rate_->due(asked_for_);
  }
  if (messages < 1) return std::nullopt;

  const bool idle = proven_ && window_ < 2;
  const Seconds wait = idle ? settings_.wait_time : std::min(settings_.wait_time, short_wait);
  const Poll poll{static_cast<int>(messages), wait, now, ++open_};
  asked_for_ += poll.messages;
  return poll;
}

double PollControl::wanted(Demand demand, Time now) {
  const double lead_seconds = to_seconds(lead());
  consumed_ *= std::exp(-to_seconds(now - faded_at_) / lead_seconds);
  faded_at_ = now;
  // While neither messages nor replies queue, the rate so far says little of what is possible.
  const bool unstrained = demand.places > 0 && round_trip_.value_or(0) < 1.2 * unloaded_round_trip_;
  const double ahead = std::min(consumed_ * (unstrained ? 2 : 1), demand.capacity * lead_seconds);
  const double room = demand.places + ahead - asked_for_;
  if (room < 0.25) return 0;
  const double affordable = demand.bytes / std::max(message_bytes_, 1.0) - asked_for_;
  return std::min({std::ceil(room + demand.capacity * soon - 0.2), affordable, double(settings_.max_messages)});
}

Duration PollControl::lead() const {
  return from_seconds(1.5 * unloaded_round_trip_) + 10ms;
}

void PollControl::answered(const Poll& poll, std::size_t messages, std::size_t bytes, Time now) {
  const auto count = static_cast<double>(messages);
  // No wider than is used, or it would take long to narrow.
  const double widest = std::clamp(3.0 * poll.among, window_, double(most_polls));
  close(poll);
  proven_ = true;
  if (std::exchange(failures_, 0) > 0) not_before_ = now;
  if (rate_) rate_->spend(count, lead(), now);
  // Rises at once, and falls slowly.
  if (messages > 0) message_bytes_ = std::max(double(bytes) / count, message_bytes_ * 0.98);

  if (count >= poll.messages) {
    widen();
    measure_round_trip(now - poll.opened, now);
  } else {
    window_ += 2 * count > poll.messages ? 0.5 : -1;
  }
  window_ = std::clamp(window_, 1.0, widest);
  if (messages == 0 && now - poll.opened >= short_wait) window_ = std::max(window_ / 2, 1.0);
  pace(poll, messages, now);
}

void PollControl::note_lag(Duration lag, Time now) {
  const double since = to_seconds(now - std::exchange(lag_noted_at_, now));
  lag_ = std::max(to_seconds(lag), lag_ * std::exp(-since / to_seconds(lead())));
}

double PollControl::tolerable_lag() const {
  return std::max(0.75 * unloaded_round_trip_, 0.005);
}

/// Once the loop has more than it can do, further polls only queue, and cost connections, memory and cache.
void PollControl::widen() {
  const bool overloaded = lag_ > tolerable_lag();
  has_overloaded_ = window_ > few_polls && (has_overloaded_ || overloaded);
  if (has_overloaded_) {
    window_ += overloaded ? -0.1 : 0.1;
  } else {
    window_ += window_ > few_polls && lag_ > tolerable_lag() / 4 ? 0.5 : 2;
  }
}

void PollControl::pace(const Poll& poll, std::size_t messages, Time now) {
  if (messages > 0) {
    if (std::exchange(early_empties_, 0) > 0) not_before_ = now;
    const bool sparse = window_ < 2 && std::cmp_less(messages, poll.messages);
    if (sparse && settings_.calls_cost && gatherer_.should_space(messages, now)) {
      not_before_ = std::max(poll.opened, now - Gatherer::spacing / 4) + Gatherer::spacing;
    }
  } else if (open_ == 0 && now - poll.opened < Duration(short_wait) / 2 && ++early_empties_ > 2) {
    // Short polling, or a server that does not wait.
    not_before_ = now + after_early_empty.after(std::min(early_empties_ - 2, 10));
  }
}

void PollControl::measure_round_trip(Duration took, Time now) {
  // A long poll may have waited before it was filled, so a slow one proves little and a quick one much.
  const double seconds = std::min(to_seconds(took), 1.0);
  if (!round_trip_) round_trip_ = unloaded_round_trip_ = seconds;
  round_trip_ = std::lerp(*round_trip_, seconds, seconds < *round_trip_ / 4 ? 0.75 : 0.1);
  // While the loop keeps up, slower replies are the network's doing.
  const double drift = std::min(to_seconds(now - measured_at_) / (lag_ < tolerable_lag() / 4 ? 1 : 30), 1.0);
  unloaded_round_trip_ = std::min(*round_trip_, std::lerp(unloaded_round_trip_, *round_trip_, drift));
  measured_at_ = now;
}

void PollControl::failed(const Poll& poll, Time now, Random& random) {
  close(poll);
  proven_ = false;
  window_ = std::max(window_ / 2, 1.0);
  // Polls that were open together fail together, which is one failure.
  if (failures_ > 0 && poll.opened <= failed_at_) return;
  failed_at_ = now;
  failures_ = std::min(failures_ + 1, 100);
  not_before_ = now + after_failure.jittered(failures_, random);
}

void PollControl::all_cancelled() {
  open_ = asked_for_ = 0;
  window_ = 1;
}

void PollControl::close(const Poll& poll) {
  --open_;
  asked_for_ -= poll.messages;
}

}  // namespace millrace::delivery
