#include "base/time.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <ctime>

#include <fmt/core.h>

#include "base/text.hpp"

namespace millrace {
namespace {

struct Unit {
  std::array<std::string_view, 5> names;
  Duration size;
};

constexpr std::array<Unit, 5> units{{
    {{"d", "day", "days"}, 24h},
    {{"h", "hr", "hrs", "hour", "hours"}, 1h},
    {{"m", "min", "mins", "minute", "minutes"}, 1min},
    {{"s", "sec", "secs", "second", "seconds"}, 1s},
    {{"ms", "millisecond", "milliseconds"}, 1ms},
}};

constexpr Duration longest_duration = 24h * 365 * 100;

std::optional<Duration> unit_named(std::string_view name) {
  if (name.empty()) return std::nullopt;
  for (const Unit& unit : units) {
    if (std::ranges::contains(unit.names, name)) return unit.size;
  }
  return std::nullopt;
}

/// Takes a number that is not negative off the front of `text`.
std::optional<double> take_number(std::string_view& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  if (error != std::errc{} || !(number >= 0)) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  const std::string lower = to_lower(trim(text));
  std::string_view rest = lower;
  double seconds = 0;
  for (bool first = true; first || !rest.empty(); first = false) {
    const std::optional<double> count = take_number(rest);
    if (!count) return std::nullopt;
    const std::size_t name_end = std::min(rest.find_first_of("0123456789"), rest.size());
    const std::optional<Duration> unit = first && rest.empty() ? 1s : unit_named(trim(rest.substr(0, name_end)));
    if (!unit) return std::nullopt;
    seconds += *count * to_seconds(*unit);
    rest.remove_prefix(name_end);
  }
  if (seconds > to_seconds(longest_duration)) return std::nullopt;
  return from_seconds(seconds);
}

std::string format_duration(Duration duration) {
  const std::chrono::milliseconds rounded = std::chrono::round<std::chrono::milliseconds>(duration);
  if (rounded == 0ms) return "0s";
  const Unit& unit = *std::ranges::find_if(units, [&](const Unit& each) { return rounded % each.size == 0s; });
  return fmt::format("{}{}", rounded / unit.size, unit.names[0]);
}

std::optional<WallTime> parse_rfc3339(std::string_view text) {
  const std::string terminated(text);
  std::tm fields{};
  const char* after_seconds = strptime(terminated.c_str(), "%Y-%m-%dT%H:%M:%S", &fields);
  if (after_seconds == nullptr) return std::nullopt;
  std::string_view rest = after_seconds;
  const double fraction = rest.starts_with('.') ? take_number(rest).value_or(0) : 0;
  std::tm zone{};
  const char* end = strptime(rest.data(), "%z", &zone);
  if (end == nullptr || *end != '\0') return std::nullopt;
  return WallTime(Seconds(timegm(&fields) - zone.tm_gmtoff)) +
         std::chrono::round<std::chrono::milliseconds>(from_seconds(fraction));
}

std::string format_rfc3339(WallTime time) {
  const std::chrono::sys_days day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss<std::chrono::milliseconds> clock(time - day);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(), clock.subseconds().count());
}

}  // namespace millrace
