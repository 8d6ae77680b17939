#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "net/io_loop.hpp"

namespace millrace::net {

/// Owns an open file, socket or pipe; or nothing, if its number is negative.
class FileHandle {
 public:
  explicit FileHandle(int number = -1) : number_(number) {}
  FileHandle(FileHandle&& other) noexcept : number_(other.release()) {}
  FileHandle& operator=(FileHandle&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileHandle();

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

/// `connection refused`
std::string describe_errno(int number);

/// Tells when a handle is ready. The reading and writing is the owner's, so no buffer is ever lent to the loop:
/// a wait costs no memory, and can be cancelled at any moment. Each direction has one waiter at a time.
class Descriptor {
 public:
  enum class Direction { read, write };

  /// Ends when the handle may be ready, or at the deadline: try, and look at the clock.
  class [[nodiscard]] Wait {
   public:
    Wait(Descriptor& descriptor, Direction direction, Time deadline);
    ~Wait() { descriptor_.forget(direction_); }

    bool await_ready() const noexcept { return false; }
    void await_suspend(std::coroutine_handle<> coroutine);
    void await_resume() const noexcept {}

   private:
    Descriptor& descriptor_;
    Direction direction_;
    Time deadline_;
    Waiter waiter_;
    Timer timer_;
  };

  /// Makes the handle non-blocking.
  Descriptor(IoLoop& loop, FileHandle handle);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int get() const { return number_; }
  IoLoop& loop() const { return loop_; }

  Wait ready_to(Direction direction, Time deadline = Time::max()) { return {*this, direction, deadline}; }
  /// Calls `action` once, from the loop. It may destroy this object.
  void when_ready_to(Direction direction, std::function<void()> action);
  void forget(Direction direction);

 private:
  struct State;

  IoLoop& loop_;
  int number_;
  std::shared_ptr<State> state_;
};

}  // namespace millrace::net
