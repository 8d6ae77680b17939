#pragma once

#include "admin/operations.hpp"
#include "base/signal.hpp"
#include "base/task.hpp"
#include "cli/command_line.hpp"
#include "net/io_loop.hpp"

namespace millrace::cli {

/// What `run` and `broker` both take.
struct ServiceOptions {
  void declare(Command& command);
  void configure_log() const;
  admin::OperationsOptions operations() const;

  std::string data = "./millrace-data";
  /// Empty if it was not given.
  std::string console;
  std::vector<std::string> console_hosts;
  bool read_only = false;
  Duration summary_every = 1min;
  std::string log_level = "info";
  std::string log_format = "text";
};

/// SIGTERM or SIGINT. A second SIGINT, from somebody who will not wait, ends the process at once.
class StopRequest {
 public:
  explicit StopRequest(net::IoLoop& loop);

  Task<> wait();

 private:
  void handle(int signal);

  bool requested_ = false;
  Signal changed_;
  net::SignalHandler handler_;
};

}  // namespace millrace::cli
