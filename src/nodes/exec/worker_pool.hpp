#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "net/child_process.hpp"

namespace millrace::nodes {

/// Long-lived processes that each answer one line with one line. A worker has one request at a time, so one that
/// crashes or hangs takes no other message with it. There are as many as there have been requests at once.
class WorkerPool {
 public:
  /// Starts the first, so that a command that cannot run is found out before any message is taken.
  WorkerPool(net::IoLoop& loop, net::ChildOptions options);
  ~WorkerPool();

  /// `accept` reads the reply. The worker is kept only if it returns: one that is out of step, or whose caller has
  /// given up, would give its next reply to the wrong message.
  Task<> ask(std::string request, std::function<void(std::string reply)> accept);

 private:
  class Worker;

  std::unique_ptr<Worker> take_worker();

  net::IoLoop& loop_;
  net::ChildOptions options_;
  std::vector<std::unique_ptr<Worker>> idle_;
};

}  // namespace millrace::nodes
