#include "base/repeat_folder.hpp"

#include <utility>

#include <fmt/core.h>

namespace millrace::log {

std::optional<std::string> RepeatFolder::admit(const void* kind, std::string line, Time now) {
  Recent& recent = kinds_[kind];
  if (recent.shown.empty() || now - recent.since >= window) {
    recent.since = now;
    recent.shown.clear();
  }
  if (recent.shown.size() >= most_lines || !recent.shown.insert(line).second) {
    ++recent.left_out;
    return std::nullopt;
  }
  if (recent.left_out > 0) line += fmt::format(" ({} more like this left out)", std::exchange(recent.left_out, 0));
  return line;
}

}  // namespace millrace::log
