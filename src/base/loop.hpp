#pragma once

#include <functional>
#include <map>
#include <optional>

#include "base/random.hpp"
#include "base/time.hpp"
#include "base/waiter.hpp"

namespace millrace {

class Timer;

/// The one thread on which everything but scripts and disk writes runs, and the source of time and chance.
/// net::IoLoop is the real one; VirtualLoop runs the same code on a clock that skips ahead.
/// A loop outlives everything that refers to it.
class Loop {
 public:
  explicit Loop(Random random) : random_(std::move(random)) {}
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  virtual ~Loop() = default;

  virtual Time now() const = 0;
  virtual WallTime wall_time() const = 0;
  Random& random() { return random_; }

  /// Runs `action` on the loop. The only member that other threads may call.
  virtual void post(std::function<void()> action) = 0;

  /// Resumes the waiter's coroutine soon, never from inside this call.
  void schedule(Waiter& waiter) { ready_.push(waiter); }

  /// Takes turns (ready coroutines, then due timers, then I/O) until `done` says so.
  void run_until(const std::function<bool()>& done);

 protected:
  /// Handles I/O and posted actions; if there are none, waits for them until `deadline`, which may have passed.
  virtual void wait_until(std::optional<Time> deadline) = 0;

 private:
  friend class Timer;
  using Timers = std::multimap<Time, Timer*>;

  void resume_ready();
  void fire_timers();

  Random random_;
  WaitList ready_;
  Timers timers_;
};

/// Calls its action once for each start, unless it is cancelled, restarted or destroyed first.
/// A delay of zero means "once everything that is ready has run", which is how batches fill with no wait.
class Timer {
 public:
  Timer(Loop& loop, std::function<void()> action) : loop_(loop), action_(std::move(action)) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() { cancel(); }

  void start(Duration delay) { start_at(loop_.now() + delay); }
  void start_at(Time due);
  /// Starts it, unless it will already fire by then.
  void start_by(Time due);
  void cancel();
  bool running() const { return place_.has_value(); }

 private:
  friend class Loop;

  Loop& loop_;
  std::function<void()> action_;
  std::optional<Loop::Timers::iterator> place_;
};

/// `co_await Sleep(loop, 1s)`
class [[nodiscard]] Sleep {
 public:
  Sleep(Loop& loop, Duration delay) : timer_(loop, [this, &loop] { loop.schedule(waiter_); }), delay_(delay) {}

  bool await_ready() const noexcept { return false; }
  void await_suspend(std::coroutine_handle<> coroutine) {
    waiter_.coroutine = coroutine;
    timer_.start(delay_);
  }
  void await_resume() const noexcept {}

 private:
  Waiter waiter_;
  Timer timer_;
  Duration delay_;
};

}  // namespace millrace
