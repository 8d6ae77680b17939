#include "delivery/outage_breaker.hpp"

#include <algorithm>
#include <utility>

#include "base/backoff.hpp"

namespace millrace::delivery {
namespace {

constexpr Backoff between_tries{500ms, 10s};
/// Time enough for an outage that has just begun to show itself in other messages.
constexpr Duration onset = 1s;
constexpr Duration patience_for_each = 30s;
/// Any longer, and a message could expire before it had used up its receives.
constexpr Duration longest_patience = 2h;
constexpr std::size_t most_paths = 64;
constexpr std::size_t most_poison = 10'000;

/// A message can make a service crash or hang, but hardly refuse connections or ask for a lower rate.
bool could_be_poison(const Error& error) {
  return error.type == ErrorType::unavailable || error.type == ErrorType::timeout;
}

bool says_it_is_down(const Error& error) {
  return error.aws_code == "ServiceUnavailable";
}

}  // namespace

void OutageBreaker::succeeded(const Suspect& message, Time now) {
  const auto path = std::ranges::find(successes_, message.steps_passed, &Success::path);
  if (path != successes_.end()) {
    *path = {message.steps_passed, std::max(path->run, message.run), now};
  } else {
    if (successes_.size() == most_paths) successes_.pop_front();
    successes_.push_back({message.steps_passed, message.run, now});
  }
  if ((message.steps_passed & failing_step_) != 0 && message.run >= streak_began_in_) {
    streak_.clear();
    failing_step_ = 0;
    next_probe_.reset();
  }
  if (!kept_.empty()) due_ = Time::min();
}

void OutageBreaker::keep(Suspect& message, Time now) {
  if (message.outage_failures++ == 0) message.first_failed_at = now;
  message.failed_at = now;
  kept_.push_back(&message);
  due_ = now;

  if (is_open() || poison_.contains(message.message.message_id)) return;
  if (streak_.empty()) {
    streak_began_in_ = message.run;
    streak_began_at_ = now;
    streak_is_doubtful_ = std::ranges::any_of(successes_, [&](const Success& success) {
      return (success.path & message.step_failed) != 0 && success.at + onset > message.first_failed_at;
    });
  }
  streak_.insert(message.message.message_id);
  failing_step_ = message.step_failed;
  if (streak_.size() < threshold) return;
  probes_ = 1;
  next_probe_ = now + between_tries.after(probes_);
}

OutageBreaker::Verdicts OutageBreaker::review(Time now) {
  Verdicts verdicts;
  if (!due_ || now < *due_) return verdicts;
  due_.reset();
  std::erase_if(kept_, [&](Suspect* message) {
    const Verdict verdict = judge(*message, now);
    if (verdict == Verdict::wait) return false;
    if (verdict == Verdict::poison) remember_poison(message->message.message_id);
    (verdict == Verdict::run_again ? verdicts.run_again : verdicts.give_up).push_back(message);
    return true;
  });
  if (is_open() && has_come(*next_probe_, now)) probe(verdicts, now);
  return verdicts;
}

OutageBreaker::Verdict OutageBreaker::judge(Suspect& message, Time now) {
  if (has_come(end_of_patience(message), now)) return Verdict::give_up;
  if (is_open()) return Verdict::wait;

  const bool known_poison = poison_.contains(message.message.message_id);
  if (known_poison && streak_.empty()) return Verdict::give_up;
  if (has_later_success(message)) {
    const bool again = known_poison || message.failed_alone_in != 0;
    if (again && message.failure->type != ErrorType::throttled) return Verdict::poison;
    if (!again) {
      // The service may have come back just after this failure, so it gets another run.
      message.failed_alone_in = message.run;
      message.failed_amid_successes = now < message.first_failed_at + onset;
      return Verdict::run_again;
    }
  } else if (message.failed_amid_successes && could_be_poison(*message.failure)) {
    return has_come(message.failed_at + onset, now) ? Verdict::poison : Verdict::wait;
  }
  return has_come(message.failed_at + between_tries.after(message.outage_failures), now) ? Verdict::run_again
                                                                                         : Verdict::wait;
}

bool OutageBreaker::has_later_success(const Suspect& message) const {
  return std::ranges::any_of(successes_, [&](const Success& success) {
    return (success.path & message.step_failed) != 0 && success.run > message.run;
  });
}

/// With no other traffic, poison and an outage look alike. The more messages fail, the likelier is an outage.
Time OutageBreaker::end_of_patience(const Suspect& message) const {
  const Time latest = message.first_failed_at + longest_patience;
  if (is_open() || streak_.empty() || !could_be_poison(*message.failure)) return latest;
  if (says_it_is_down(*message.failure) && !streak_is_doubtful_) return latest;
  // The time that it was kept through an earlier outage does not count against it.
  const Time since = std::max(message.first_failed_at, streak_began_at_);
  return std::min(since + patience_for_each * static_cast<int>(streak_.size()), latest);
}

/// If not, the next review is due by then.
bool OutageBreaker::has_come(Time time, Time now) {
  if (time > now) due_ = std::min(due_.value_or(time), time);
  return time <= now;
}

void OutageBreaker::probe(Verdicts& verdicts, Time now) {
  verdicts.probe = true;
  if (!kept_.empty()) {
    verdicts.run_again.push_back(kept_.front());
    kept_.pop_front();
  }
  next_probe_ = now + between_tries.after(++probes_);
  has_come(*next_probe_, now);
}

void OutageBreaker::remember_poison(const std::string& message_id) {
  streak_.erase(message_id);
  if (!poison_.insert(message_id).second) return;
  poison_by_age_.push_back(message_id);
  if (poison_by_age_.size() <= most_poison) return;
  poison_.erase(poison_by_age_.front());
  poison_by_age_.pop_front();
}

std::list<Suspect*> OutageBreaker::clear() {
  return std::exchange(kept_, {});
}

}  // namespace millrace::delivery
