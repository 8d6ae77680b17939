#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace millrace {

using namespace std::chrono_literals;

using Duration = std::chrono::nanoseconds;
using Seconds = std::chrono::seconds;
/// Never jumps. For deadlines and intervals.
using Time = std::chrono::time_point<std::chrono::steady_clock, Duration>;
/// The calendar. For what is shown, signed or stored.
using WallTime = std::chrono::sys_time<std::chrono::milliseconds>;

/// Reads `500ms`, `30s`, `15m`, `12h`, `4d`, `1h30m`, `2 minutes`, or a bare number of seconds.
std::optional<Duration> parse_duration(std::string_view text);
/// The largest unit that gives a whole number: `90s`, `2m`.
std::string format_duration(Duration duration);

std::optional<WallTime> parse_rfc3339(std::string_view text);
/// `2027-01-04T18:26:05.123Z`
std::string format_rfc3339(WallTime time);

inline double to_seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

inline Duration from_seconds(double seconds) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

}  // namespace millrace
