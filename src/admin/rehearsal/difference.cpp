#include "admin/rehearsal/difference.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "admin/reference/pretty_json.hpp"
#include "base/text.hpp"

namespace millrace::admin {
namespace {

using DiffLines = std::span<const std::string_view>;

/// A number that a double cannot hold is left as it is spelled.
Value canonical_number(const Value& number) {
  constexpr std::size_t longest_exact = 16;
  const std::optional<double> parsed = parse_number<double>(number.bytes());
  const bool is_exact = parsed && std::ranges::count_if(number.bytes(), [](char letter) {
                                    return letter >= '0' && letter <= '9';
                                  }) < std::ptrdiff_t{longest_exact};
  return is_exact ? Value::from_json(fmt::format("{}", *parsed)) : number;
}

Value canonical(const Value& value) {
  if (value.kind() == Value::Kind::number) return canonical_number(value);
  if (value.kind() == Value::Kind::array) {
    std::vector<Value> elements = value.elements();
    for (Value& element : elements) element = canonical(element);
    return Value::array(elements);
  }
  if (value.kind() != Value::Kind::object) return value;
  std::map<std::string, Value> sorted;
  for (const auto& [name, member] : value.members()) sorted[name] = canonical(member);
  return Value::object({sorted.begin(), sorted.end()});
}

struct DiffLine {
  char mark;
  std::string_view text;
};

/// A line that gained or lost a neighbour has not changed.
bool same_line(std::string_view left, std::string_view right) {
  const auto bare = [](std::string_view line) { return line.substr(0, line.size() - (line.ends_with(',') ? 1 : 0)); };
  return bare(left) == bare(right);
}

/// How many lines to skip on each side until the two agree again, as few as can be. It looks only so far.
std::pair<std::size_t, std::size_t> next_agreement(DiffLines expected, DiffLines actual) {
  constexpr std::size_t farthest = 200;
  for (std::size_t distance = 0; distance < farthest; ++distance) {
    for (std::size_t removed = 0; removed <= distance && removed < expected.size(); ++removed) {
      const std::size_t added = distance - removed;
      if (added < actual.size() && same_line(expected[removed], actual[added])) return {removed, added};
    }
  }
  return {expected.size(), actual.size()};
}

std::vector<DiffLine> aligned(DiffLines expected, DiffLines actual) {
  std::vector<DiffLine> lines;
  for (;;) {
    const auto [removed, added] = next_agreement(expected, actual);
    for (const std::string_view text : expected.first(removed)) lines.push_back({'-', text});
    for (const std::string_view text : actual.first(added)) lines.push_back({'+', text});
    if (removed == expected.size()) return lines;
    lines.push_back({' ', actual[added]});
    expected = expected.subspan(removed + 1);
    actual = actual.subspan(added + 1);
  }
}

}  // namespace

std::string difference(const Value& expected, const Value& actual) {
  constexpr std::size_t context = 3;
  constexpr std::size_t most_shown = 80;
  const std::string expected_text = pretty_json(canonical(expected));
  const std::string actual_text = pretty_json(canonical(actual));
  if (expected_text == actual_text) return {};

  const std::vector<DiffLine> lines = aligned(split(expected_text, '\n'), split(actual_text, '\n'));
  std::vector<std::string> shown;
  for (std::size_t index = 0; index < lines.size() && shown.size() < most_shown; ++index) {
    const std::size_t first = index - std::min(index, context);
    const auto nearby = std::span(lines).subspan(first, std::min(index + context + 1, lines.size()) - first);
    if (std::ranges::any_of(nearby, [](const DiffLine& line) { return line.mark != ' '; })) {
      shown.push_back(fmt::format("{} {}", lines[index].mark, lines[index].text));
    } else if (shown.empty() || shown.back() != "  ...") {
      shown.emplace_back("  ...");
    }
  }
  if (shown.size() == most_shown) shown.emplace_back("  ...");
  return join(shown, "\n");
}

Value trimmed_to(const Value& pattern, const Value& actual) {
  if (pattern.kind() == Value::Kind::array && actual.kind() == Value::Kind::array) {
    const std::vector<Value> patterns = pattern.elements();
    std::vector<Value> elements = actual.elements();
    for (std::size_t index = 0; index < std::min(patterns.size(), elements.size()); ++index) {
      elements[index] = trimmed_to(patterns[index], elements[index]);
    }
    return Value::array(elements);
  }
  if (pattern.kind() != Value::Kind::object || actual.kind() != Value::Kind::object) return actual;
  Value::Members kept;
  for (const auto& [name, inner] : pattern.members()) {
    if (const std::optional<Value> member = actual.member(name)) kept.emplace_back(name, trimmed_to(inner, *member));
  }
  return Value::object(kept);
}

}  // namespace millrace::admin
