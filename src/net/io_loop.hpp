#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/loop.hpp"

namespace boost::asio {
class io_context;
}

namespace millrace::net {

/// The real loop: real clocks, sockets, pipes and signals.
/// Making one raises the process's limit on open files as far as it may go, and ignores SIGPIPE.
class IoLoop final : public Loop {
 public:
  IoLoop();
  ~IoLoop() override;

  Time now() const override;
  WallTime wall_time() const override;
  void post(std::function<void()> action) override;

  /// For this layer's own use.
  boost::asio::io_context& context();

 private:
  struct State;

  void wait_until(std::optional<Time> deadline) override;

  std::unique_ptr<State> state_;
};

/// Calls `action` on the loop each time that one of `signals` arrives, for as long as it lives.
class SignalHandler {
 public:
  SignalHandler(IoLoop& loop, const std::vector<int>& signals, std::function<void(int signal)> action);
  SignalHandler(const SignalHandler&) = delete;
  SignalHandler& operator=(const SignalHandler&) = delete;
  ~SignalHandler();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace millrace::net
