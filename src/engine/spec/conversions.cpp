#include "engine/spec/conversions.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "base/text.hpp"

namespace millrace::engine {
namespace {

[[noreturn]] void refuse(const Conversion& from, std::string_view wanted, std::string_view example = {}) {
  const std::string range = describe_range(from.type);
  throw Error(ErrorType::invalid_request,
              fmt::format("`{}` must be {}{}{}{}{}", from.name, wanted, range.empty() ? "" : " ", range,
                          example.empty() ? "" : ", such as ", example));
}

bool in_range(double number, const FieldType& type) {
  return std::isfinite(number) && number >= type.min.value_or(number) && number <= type.max.value_or(number);
}

/// Thousands may be set apart as YAML and JavaScript allow: `10_000`.
std::optional<double> number_in(std::string_view text) {
  std::string digits(trim(text));
  std::erase(digits, '_');
  return parse_number<double>(digits);
}

/// `json_lines`, `JSON-lines` and `jsonLines` are one name.
std::string loosely(std::string_view name) {
  std::string letters = to_lower(name);
  std::erase_if(letters, [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
  return letters;
}

}  // namespace

std::string describe_range(const FieldType& type) {
  const auto show = [&](double bound) {
    return type.kind == FieldKind::duration ? format_duration(from_seconds(bound)) : fmt::format("{}", bound);
  };
  if (type.min && type.max) return fmt::format("from {} to {}", show(*type.min), show(*type.max));
  return type.min ? "of at least " + show(*type.min) : "";
}

std::string suggestion(std::string_view typed, const std::vector<std::string_view>& known) {
  if (const std::optional<std::string_view> nearest = nearest_name(typed, known)) {
    return fmt::format("; did you mean `{}`?", *nearest);
  }
  return known.empty() ? "; remove it" : fmt::format("; use one of {}", join(known, ", "));
}

void convert(Value& to, const Conversion& from) {
  to = from.value;
}

void convert(std::string& to, const Conversion& from) {
  const Value::Kind kind = from.value.kind();
  if (kind == Value::Kind::null || kind == Value::Kind::array || kind == Value::Kind::object) {
    refuse(from, fmt::format("text, not {}", describe(kind)));
  }
  to = from.type.choices.empty() ? from.value.bytes() : from.type.choices[index_of_choice(from)];
}

void convert(bool& to, const Conversion& from) {
  const std::string word = to_lower(trim(from.value.bytes()));
  to = word == "true" || word == "yes" || word == "on";
  if (!to && word != "false" && word != "no" && word != "off") refuse(from, "true or false");
}

void convert(int& to, const Conversion& from) {
  const std::optional<double> number = number_in(from.value.bytes());
  if (!number || !in_range(*number, from.type) || std::trunc(*number) != *number ||
      std::abs(*number) > std::numeric_limits<int>::max()) {
    refuse(from, "a whole number");
  }
  to = static_cast<int>(*number);
}

void convert(double& to, const Conversion& from) {
  const std::optional<double> number = number_in(from.value.bytes());
  if (!number || !in_range(*number, from.type)) refuse(from, "a number");
  to = *number;
}

void convert(Duration& to, const Conversion& from) {
  const std::optional<Duration> duration = parse_duration(from.value.bytes());
  if (!duration) refuse(from, "a duration", "500ms, 30s or 5m");
  if (!in_range(to_seconds(*duration), from.type)) refuse(from, "a duration");
  to = *duration;
}

void convert(Seconds& to, const Conversion& from) {
  Duration duration{};
  convert(duration, from);
  if (duration % 1s != 0s) refuse(from, "a whole number of seconds");
  to = std::chrono::duration_cast<Seconds>(duration);
}

void convert(Rate& to, const Conversion& from) {
  const std::vector<std::string_view> parts = split(from.value.bytes(), '/');
  const std::optional<double> count = number_in(parts[0]);
  std::optional<Duration> period = 1s;
  if (parts.size() > 1) {
    period = parse_duration(parts[1]);
    if (!period) period = parse_duration(fmt::format("1{}", parts[1]));
  }
  if (parts.size() > 2 || !count || !std::isfinite(*count) || *count <= 0 || period.value_or(0s) <= 0s) {
    refuse(from, "a count a second above 0", "50, 50/s or 600/m");
  }
  to.per_second = *count / to_seconds(*period);
}

void convert(std::vector<std::string>& to, const Conversion& from) {
  to.clear();
  const bool is_list = from.value.kind() == Value::Kind::array;
  for (const Value& element : is_list ? from.value.elements() : std::vector{from.value}) {
    convert(to.emplace_back(), {element, from.name, from.type.element.front()});
  }
}

std::size_t index_of_choice(const Conversion& from) {
  const std::vector<std::string_view>& choices = from.type.choices;
  const auto chosen = std::ranges::find(choices, loosely(from.value.bytes()), loosely);
  if (chosen == choices.end()) refuse(from, "one of " + join(choices, ", "));
  return chosen - choices.begin();
}

}  // namespace millrace::engine
