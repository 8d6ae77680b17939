#pragma once

#include <functional>
#include <string_view>

#include <fmt/core.h>

/// Lines on standard error, from any thread. Ids and counts belong here; bodies, attributes and secrets never do.
namespace millrace::log {

enum class Level { debug, info, warn, error };
enum class Format { text, json };

void configure(Level lowest, Format format);
bool enabled(Level level);

/// Writes `text` as one line, whatever it holds.
void write(Level level, std::string_view text);
/// The same, but repeats are folded: see RepeatFolder.
void write_folded(Level level, fmt::string_view pattern, fmt::format_args arguments);

/// Sends lines to `receiver`, and not to standard error, for as long as it lives.
class Capture {
 public:
  explicit Capture(std::function<void(Level, std::string_view)> receiver);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture();
};

template <class... Args>
void debug(fmt::format_string<Args...> pattern, Args&&... arguments) {
  if (enabled(Level::debug)) write(Level::debug, fmt::format(pattern, std::forward<Args>(arguments)...));
}

template <class... Args>
void info(fmt::format_string<Args...> pattern, Args&&... arguments) {
  write(Level::info, fmt::format(pattern, std::forward<Args>(arguments)...));
}

template <class... Args>
void warn(fmt::format_string<const Args&...> pattern, const Args&... arguments) {
  write_folded(Level::warn, pattern, fmt::make_format_args(arguments...));
}

template <class... Args>
void error(fmt::format_string<const Args&...> pattern, const Args&... arguments) {
  write_folded(Level::error, pattern, fmt::make_format_args(arguments...));
}

}  // namespace millrace::log
