#include "net/descriptor.hpp"

#include <system_error>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <unistd.h>

#include "base/text.hpp"

namespace millrace::net {

FileHandle::~FileHandle() {
  if (number_ >= 0) close(number_);
}

std::string describe_errno(int number) {
  return to_lower(std::generic_category().message(number));
}

struct Descriptor::State {
  using Handle = boost::asio::posix::basic_stream_descriptor<boost::asio::io_context::executor_type>;

  /// A watch stays with the kernel when its action is forgotten, ready for the next one.
  struct Watch {
    bool armed = false;
    std::function<void()> action;
  };

  explicit State(IoLoop& loop) : handle(loop.context()) {}

  Watch& watch(Direction direction) { return direction == Direction::read ? reading : writing; }

  void fire(Direction direction) {
    watch(direction).armed = false;
    // Asio never withdraws its interest in writing, which would wake the loop for nothing on each later wait.
    if (direction == Direction::write && !reading.armed && handle.is_open()) handle.assign(handle.release());
    if (const std::function<void()> action = std::exchange(watch(direction).action, nullptr)) action();
  }

  Handle handle;
  Watch reading;
  Watch writing;
};

Descriptor::Descriptor(IoLoop& loop, FileHandle handle)
    : loop_(loop), number_(handle.get()), state_(std::make_shared<State>(loop)) {
  state_->handle.assign(number_);
  handle.release();
  state_->handle.native_non_blocking(true);
}

Descriptor::~Descriptor() {
  forget(Direction::read);
  forget(Direction::write);
  boost::system::error_code ignored;
  std::ignore = state_->handle.close(ignored);
}

void Descriptor::when_ready_to(Direction direction, std::function<void()> action) {
  State::Watch& watch = state_->watch(direction);
  watch.action = std::move(action);
  if (std::exchange(watch.armed, true)) return;
  state_->handle.async_wait(direction == Direction::read ? State::Handle::wait_read : State::Handle::wait_write,
                            [state = state_, direction](const boost::system::error_code&) { state->fire(direction); });
}

void Descriptor::forget(Direction direction) {
  state_->watch(direction).action = nullptr;
}

Descriptor::Wait::Wait(Descriptor& descriptor, Direction direction, Time deadline)
    : descriptor_(descriptor),
      direction_(direction),
      deadline_(deadline),
      timer_(descriptor.loop_, [this] { descriptor_.loop_.schedule(waiter_); }) {}

void Descriptor::Wait::await_suspend(std::coroutine_handle<> coroutine) {
  waiter_.coroutine = coroutine;
  if (deadline_ != Time::max()) timer_.start_at(deadline_);
  descriptor_.when_ready_to(direction_, [this] { descriptor_.loop_.schedule(waiter_); });
}

}  // namespace millrace::net
