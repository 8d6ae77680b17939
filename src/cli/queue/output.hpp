#pragma once

#include <string>

#include "base/background_thread.hpp"
#include "net/descriptor.hpp"

namespace millrace::cli {

/// Standard output or a dump's file. It is written off the loop, so that a slow reader delays no renewal.
class Output {
 public:
  /// Standard output.
  explicit Output(Loop& loop);
  /// Makes a file for its owner alone. One that holds something is refused, unless `append`.
  Output(Loop& loop, std::string path, bool append);

  /// False for a pipe or a terminal, which cannot be synced.
  bool is_file() const { return is_file_; }
  Future<> write(std::string text, bool sync = false);

 private:
  Error failure(std::string_view action, int number) const;
  void end_last_line(off_t size) const;
  void sync_folder() const;
  void put(std::string_view text) const;

  std::string name_;
  net::FileHandle file_;
  bool is_file_ = false;
  BackgroundThread thread_;
};

}  // namespace millrace::cli
