#pragma once

#include <optional>
#include <string>

#include "base/task.hpp"
#include "base/time.hpp"
#include "net/http.hpp"

namespace millrace::delivery {
class Consumer;
}

namespace millrace::engine {

/// Feeds a running pipeline. Its constructor may throw, and takes no message yet.
class Trigger {
 public:
  virtual ~Trigger() = default;

  virtual void start() = 0;
  /// Takes nothing more, and finishes what has started, by `deadline` at the latest.
  virtual Task<> drain(Time deadline) = 0;
  /// While it is paused it takes nothing new.
  virtual void set_paused(bool paused) = 0;

  /// What it listens to, for people: `queue orders`, `POST /orders`.
  virtual std::string describe() const = 0;
  /// Why it is not getting messages as it should, if it is not.
  virtual std::optional<Error> trouble() const { return std::nullopt; }
  /// Null unless it polls a queue.
  virtual const delivery::Consumer* consumer() const { return nullptr; }
  /// If it serves HTTP: a request that it would take, for tests and trial runs to put a body in.
  virtual std::optional<net::HttpRequest> blank_request() const { return std::nullopt; }
};

}  // namespace millrace::engine
