#pragma once

#include <optional>
#include <utility>

#include "base/error.hpp"
#include "base/loop.hpp"

namespace millrace {

template <class T>
class Promise;

/// The waiting end of one result. Dropping it is safe: the promise is then `abandoned`.
/// The two ends point at each other, so there is no allocation; both stay on the loop's thread.
template <class T = void>
class [[nodiscard]] Future {
 public:
  Future(Future&& other) noexcept
      : promise_(std::exchange(other.promise_, nullptr)), result_(std::move(other.result_)) {
    if (promise_ != nullptr) promise_->future_ = this;
  }
  Future& operator=(Future&&) = delete;
  ~Future() {
    if (promise_ != nullptr) promise_->future_ = nullptr;
  }

  bool await_ready() const noexcept { return result_.has_value(); }
  void await_suspend(std::coroutine_handle<> coroutine) { waiter_.coroutine = coroutine; }
  T await_resume() {
    if constexpr (std::is_void_v<T>) {
      result_->value();
    } else {
      return std::move(result_->value());
    }
  }

 private:
  friend class Promise<T>;
  explicit Future(Promise<T>& promise) : promise_(&promise) { promise.future_ = this; }

  Promise<T>* promise_;
  std::optional<Result<T>> result_;
  Waiter waiter_;
};

/// The giving end. The waiting coroutine resumes from the loop, never inside `set`.
template <class T = void>
class Promise {
 public:
  explicit Promise(Loop& loop) : loop_(&loop) {}
  Promise(Promise&& other) noexcept : loop_(other.loop_) { adopt(other); }
  Promise& operator=(Promise&& other) noexcept {
    if (this != &other) {
      give_up();
      loop_ = other.loop_;
      adopt(other);
    }
    return *this;
  }
  ~Promise() { give_up(); }

  /// Call it once, before `set`.
  Future<T> future() { return Future<T>(*this); }
  /// True when nobody waits any more: the future was dropped, or has its result.
  bool abandoned() const { return future_ == nullptr; }

  /// A value, an Error, or `{}` for a Promise<void>.
  void set(Result<T> result) {
    Future<T>* future = std::exchange(future_, nullptr);
    if (future == nullptr) return;
    future->promise_ = nullptr;
    future->result_.emplace(std::move(result));
    if (future->waiter_.coroutine) loop_->schedule(future->waiter_);
  }

 private:
  friend class Future<T>;

  void adopt(Promise& other) {
    future_ = std::exchange(other.future_, nullptr);
    if (future_ != nullptr) future_->promise_ = this;
  }

  void give_up() {
    if (!abandoned()) set(Error(ErrorType::cancelled, "the work was stopped before it finished"));
  }

  Loop* loop_;
  Future<T>* future_ = nullptr;
};

}  // namespace millrace
