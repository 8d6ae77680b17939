#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "base/time.hpp"

namespace millrace::log {

/// Keeps a flood of warnings readable. Within a window, each kind of line is shown at most `most_lines` times, and
/// the very same line once.
class RepeatFolder {
 public:
  static constexpr Duration window = 30s;
  static constexpr std::size_t most_lines = 100;

  /// The line to write, which counts those left out since the last of its kind; nothing if it is left out too.
  std::optional<std::string> admit(const void* kind, std::string line, Time now);

 private:
  struct Recent {
    Time since;
    std::set<std::string> shown;
    std::size_t left_out = 0;
  };

  std::map<const void*, Recent> kinds_;
};

}  // namespace millrace::log
