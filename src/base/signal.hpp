#pragma once

#include "base/loop.hpp"

namespace millrace {

/// Lets coroutines wait for a change: `while (!condition) co_await changed.wait();`
class Signal {
 public:
  class [[nodiscard]] Wait {
   public:
    explicit Wait(WaitList& list) : list_(list) {}
    bool await_ready() const noexcept { return false; }
    void await_suspend(std::coroutine_handle<> coroutine) {
      waiter_.coroutine = coroutine;
      list_.push(waiter_);
    }
    void await_resume() const noexcept {}

   private:
    WaitList& list_;
    Waiter waiter_;
  };

  explicit Signal(Loop& loop) : loop_(loop) {}

  Wait wait() { return Wait(waiting_); }
  void notify_all() {
    while (!waiting_.empty()) loop_.schedule(waiting_.pop());
  }

 private:
  Loop& loop_;
  WaitList waiting_;
};

}  // namespace millrace
