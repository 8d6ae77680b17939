#include "base/log.hpp"

#include <atomic>
#include <mutex>

#include <spdlog/logger.h>
#include <spdlog/sinks/ansicolor_sink.h>

#include "base/json_writer.hpp"
#include "base/repeat_folder.hpp"

namespace millrace::log {
namespace {

struct Output {
  Output() { use(Format::text); }

  void use(Format chosen) {
    format = chosen;
    logger.set_level(spdlog::level::trace);
    logger.set_pattern(format == Format::json ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":%v})"
                                              : "%Y-%m-%dT%H:%M:%S.%eZ %^%-7l%$ %v",
                       spdlog::pattern_time_type::utc);
  }

  std::atomic<Level> lowest = Level::info;
  std::mutex mutex;
  Format format = Format::text;
  spdlog::logger logger{"millrace", std::make_shared<spdlog::sinks::ansicolor_stderr_sink_st>()};
  RepeatFolder folder;
  std::function<void(Level, std::string_view)> receiver;
};

Output& output() {
  static Output instance;
  return instance;
}

/// Users' text must not forge a line or steer the terminal.
std::string without_controls(std::string_view text) {
  std::string line;
  for (const char letter : text) {
    if (letter == '\n') {
      line += "\\n";
    } else if (static_cast<unsigned char>(letter) < ' ' || letter == '\x7F') {
      line += fmt::format("\\x{:02x}", static_cast<int>(letter));
    } else {
      line += letter;
    }
  }
  return line;
}

spdlog::level::level_enum spdlog_level(Level level) {
  return static_cast<spdlog::level::level_enum>(spdlog::level::debug + static_cast<int>(level));
}

}  // namespace

void configure(Level lowest, Format format) {
  const std::scoped_lock lock(output().mutex);
  output().lowest = lowest;
  output().use(format);
}

bool enabled(Level level) {
  return level >= output().lowest;
}

void write(Level level, std::string_view text) {
  if (!enabled(level)) return;
  Output& out = output();
  const std::scoped_lock lock(out.mutex);
  if (out.receiver) {
    out.receiver(level, text);
  } else {
    out.logger.log(spdlog_level(level), out.format == Format::json ? json_quoted(text) : without_controls(text));
  }
}

void write_folded(Level level, fmt::string_view pattern, fmt::format_args arguments) {
  std::unique_lock lock(output().mutex);
  const std::optional<std::string> line =
      output().folder.admit(pattern.data(), fmt::vformat(pattern, arguments), std::chrono::steady_clock::now());
  lock.unlock();
  if (line) write(level, *line);
}

Capture::Capture(std::function<void(Level, std::string_view)> receiver) {
  const std::scoped_lock lock(output().mutex);
  output().receiver = std::move(receiver);
  output().folder = {};
}

Capture::~Capture() {
  const std::scoped_lock lock(output().mutex);
  output().receiver = nullptr;
}

}  // namespace millrace::log
