#pragma once

#include <vector>

#include "base/background_thread.hpp"
#include "base/task_group.hpp"

namespace millrace::engine {

/// Writes lines to a file descriptor, many to a write and off the loop, so that a slow reader delays no renewal.
class LineOutput {
 public:
  LineOutput(Loop& loop, int descriptor);

  /// Ends once the line is written, since its message may then be deleted.
  Future<> write(std::string_view line);

 private:
  Task<> flush();

  Loop& loop_;
  int descriptor_;
  std::string pending_;
  std::vector<Promise<>> waiting_;
  BackgroundThread thread_;
  TaskGroup flushing_;
};

}  // namespace millrace::engine
