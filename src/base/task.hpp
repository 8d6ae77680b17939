#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

#include "base/error.hpp"

namespace millrace {

namespace detail {

template <class T>
struct Returned {
  void return_value(T result) { value.emplace(std::move(result)); }
  T take() { return std::move(*value); }
  std::optional<T> value;
};

template <>
struct Returned<void> {
  void return_void() const {}
  void take() const {}
};

}  // namespace detail

/// A coroutine that starts when it is awaited, and gives a T or throws.
///
/// Destroying a Task cancels it: its locals are destroyed where it last waited, and it never resumes. So whatever a
/// task can wait on must forget the task when its awaiter is destroyed, and a task must not destroy itself.
/// References passed to a task, and a coroutine lambda's captures, must outlive it.
template <class T = void>
class [[nodiscard]] Task {
 public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct ResumeCaller {
    bool await_ready() const noexcept { return false; }
    std::coroutine_handle<> await_suspend(Handle finished) const noexcept { return finished.promise().caller; }
    void await_resume() const noexcept {}
  };

  struct promise_type : detail::Returned<T> {
    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() const noexcept { return {}; }
    ResumeCaller final_suspend() const noexcept { return {}; }
    void unhandled_exception() { exception = std::current_exception(); }

    std::coroutine_handle<> caller = std::noop_coroutine();
    std::exception_ptr exception;
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Task& operator=(Task&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Task() {
    if (handle_) handle_.destroy();
  }

  /// Runs it up to its first wait, for an owner that is not a coroutine.
  void start() { handle_.resume(); }
  bool done() const { return handle_.done(); }

  bool await_ready() const noexcept { return false; }
  /// A call rather than a transfer, so that a loop over tasks that never wait cannot grow the stack.
  bool await_suspend(std::coroutine_handle<> caller) {
    start();
    if (done()) return false;
    handle_.promise().caller = caller;
    return true;
  }
  T await_resume() {
    if (handle_.promise().exception) std::rethrow_exception(handle_.promise().exception);
    return handle_.promise().take();
  }

 private:
  explicit Task(Handle handle) : handle_(handle) {}

  Handle handle_;
};

/// Awaits a Task or a Future and gives its failure as a value, since a coroutine cannot wait inside a `catch`.
template <template <class> class Awaitable, class T>
Task<Result<T>> attempt(Awaitable<T> work) {
  try {
    if constexpr (std::is_void_v<T>) {
      co_await work;
      co_return Result<void>();
    } else {
      co_return Result<T>(co_await work);
    }
  } catch (...) {
    co_return Result<T>(to_error(std::current_exception()));
  }
}

}  // namespace millrace
