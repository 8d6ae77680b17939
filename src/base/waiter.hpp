#pragma once

#include <coroutine>

namespace millrace {

/// A suspended coroutine's place in a WaitList. It leaves the list when destroyed, which is what makes it safe to
/// cancel a coroutine by destroying it.
class Waiter {
 public:
  Waiter() = default;
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;
  ~Waiter() { leave(); }

  std::coroutine_handle<> coroutine;

 private:
  friend class WaitList;

  void leave() {
    previous_->next_ = next_;
    next_->previous_ = previous_;
    previous_ = next_ = this;
  }

  Waiter* previous_ = this;
  Waiter* next_ = this;
};

/// First in, first out.
class WaitList {
 public:
  bool empty() const { return ends_.next_ == &ends_; }

  void push(Waiter& waiter) {
    waiter.leave();
    waiter.previous_ = ends_.previous_;
    waiter.next_ = &ends_;
    ends_.previous_->next_ = &waiter;
    ends_.previous_ = &waiter;
  }

  Waiter& pop() {
    Waiter& first = *ends_.next_;
    first.leave();
    return first;
  }

 private:
  Waiter ends_;
};

}  // namespace millrace
