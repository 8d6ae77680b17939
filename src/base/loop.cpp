#include "base/loop.hpp"

namespace millrace {

void Loop::run_until(const std::function<bool()>& done) {
  while (!done()) {
    resume_ready();
    fire_timers();
    if (done()) return;
    if (!ready_.empty()) {
      wait_until(Time::min());
    } else {
      wait_until(timers_.empty() ? std::nullopt : std::optional(timers_.begin()->first));
    }
  }
}

void Loop::resume_ready() {
  // Bounded, so that coroutines that keep waking each other cannot starve timers and sockets.
  for (int budget = 8192; budget > 0 && !ready_.empty(); --budget) ready_.pop().coroutine.resume();
}

void Loop::fire_timers() {
  const Time present = now();
  // Bounded, because an action may restart its own timer with no delay.
  for (std::size_t budget = timers_.size(); budget > 0 && !timers_.empty(); --budget) {
    const auto [due, timer] = *timers_.begin();
    if (due > present) return;
    timer->cancel();
    // A copy, because the action may destroy its timer.
    const std::function<void()> action = timer->action_;
    action();
  }
}

void Timer::start_at(Time due) {
  cancel();
  place_ = loop_.timers_.emplace(due, this);
}

void Timer::start_by(Time due) {
  if (!place_ || (*place_)->first > due) start_at(due);
}

void Timer::cancel() {
  if (place_) loop_.timers_.erase(*place_);
  place_.reset();
}

}  // namespace millrace
