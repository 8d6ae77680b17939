#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/task.hpp"
#include "net/io_loop.hpp"

namespace millrace::net {

struct ChildOptions {
  /// The program, looked up on PATH, and its arguments. No shell sees them.
  std::vector<std::string> command;
  /// Empty for this process's own.
  std::string folder;
  /// On top of this process's own.
  std::vector<std::pair<std::string, std::string>> variables;
  /// Keeps the end of its standard error for `errors()`, instead of sharing ours.
  bool capture_errors = false;
  std::size_t max_line_bytes = std::size_t{16} << 20U;
};

struct ExitStatus {
  int code = 0;
  /// The signal that ended it, or 0.
  int signal = 0;

  bool ok() const { return code == 0 && signal == 0; }
  /// `exited with status 3`, `was ended by signal 9 (Killed)`
  std::string describe() const;
};

/// A program with pipes to its standard input and output. It has a process group of its own, so Ctrl-C reaches only
/// us; destroying this object kills the group and reaps the child. It outlives the tasks that it gives.
/// One task may write while another reads. Failures are `worker` Errors.
class ChildProcess {
 public:
  /// Throws if the program cannot be started.
  ChildProcess(IoLoop& loop, const ChildOptions& options);
  ~ChildProcess();

  /// Adds the line break. Throws if the child has closed its input.
  Task<> write_line(std::string_view line);
  void close_input();

  /// With no line break; nothing at the end of the output. Throws a `limit` Error for a line that is too long.
  Task<std::optional<std::string>> read_line();
  Task<ExitStatus> wait();

  /// The last few KiB, if `capture_errors`. Complete once `wait` has returned.
  const std::string& errors() const;
  int id() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace millrace::net
