#pragma once

#include "base/task_group.hpp"
#include "cli/service.hpp"

namespace millrace::cli {

/// While it lives, Ctrl-C and SIGTERM let long work stop at a clean point and say how far it got.
class Interruption {
 public:
  explicit Interruption(net::IoLoop& loop, std::function<void()> action = {}) : request_(loop), watching_(loop) {
    watching_.spawn(watch(std::move(action)));
  }

  bool happened() const { return watching_.size() == 0; }

 private:
  Task<> watch(std::function<void()> action) {
    co_await request_.wait();
    if (action) action();
  }

  StopRequest request_;
  TaskGroup watching_;
};

}  // namespace millrace::cli
