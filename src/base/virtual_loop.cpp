#include "base/virtual_loop.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace millrace {

WallTime VirtualLoop::wall_time() const {
  constexpr std::chrono::sys_days origin = std::chrono::year(2026) / 12 / 31;
  return std::chrono::floor<std::chrono::milliseconds>(origin + now_.time_since_epoch());
}

void VirtualLoop::run_for(Duration duration) {
  // One tick more, so that all that is due at the very end, and all that follows from it at once, has run.
  bool over = false;
  Timer end(*this, [&] { over = true; });
  end.start(duration + 1ns);
  run_until([&] { return over; });
}

void VirtualLoop::wait_until(std::optional<Time> deadline) {
  if (!posted_.empty()) {
    for (const std::function<void()>& action : std::exchange(posted_, {})) action();
  } else if (deadline) {
    now_ = std::max(now_, *deadline);
  } else {
    throw Error(ErrorType::internal, "every task waits for something that can no longer happen");
  }
}

}  // namespace millrace
