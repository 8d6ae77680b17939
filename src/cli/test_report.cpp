#include "cli/test_report.hpp"

#include <algorithm>
#include <span>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "base/error.hpp"
#include "base/text.hpp"

namespace millrace::cli {
namespace {

/// A message's text must neither steer the terminal nor break the XML.
std::string printable_lines(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' && letter != '\n'; }, '?');
  return text;
}

std::string explanation(const TestResult& result) {
  constexpr std::size_t log_lines_shown = 5;
  std::vector<std::string> parts = result.mismatches;
  if (!result.log.empty()) {
    parts.push_back("the log ends with:\n  " +
                    join(std::span(result.log).last(std::min(result.log.size(), log_lines_shown)), "\n  "));
  }
  return printable_lines(join(parts, "\n"));
}

}  // namespace

std::string describe(const TestResult& result, const std::string& file, bool with_colour) {
  const auto paint = [&](std::string_view text, bool is_good) {
    return with_colour ? fmt::format("\x1b[{}m{}\x1b[0m", is_good ? 32 : 31, text) : std::string(text);
  };
  if (result.mismatches.empty()) {
    const Seconds waited = std::chrono::round<Seconds>(result.virtual_time);
    return fmt::format("{}    {}{}\n", paint("ok", true), result.name,
                       waited == 0s ? "" : fmt::format(" ({} on the virtual clock)", format_duration(waited)));
  }
  std::string text = fmt::format("{}  {} ({}:{})\n", paint("FAIL", false), result.name, file, result.line);
  const std::string details = explanation(result);
  for (const std::string_view line : split(details, '\n')) {
    const bool is_change = line.starts_with("- ") || line.starts_with("+ ");
    text += fmt::format("      {}\n", is_change ? paint(line, line.front() == '-') : std::string(line));
  }
  return text;
}

void write_junit(const std::string& path, const std::vector<TestResult>& results, const std::string& file) {
  pugi::xml_document document;
  pugi::xml_node suite = document.append_child("testsuites").append_child("testsuite");
  const auto seconds = [](Duration time) { return fmt::format("{:.3f}", to_seconds(time)); };
  int failures = 0;
  Duration total{};
  for (const TestResult& result : results) {
    total += result.real_time;
    pugi::xml_node test = suite.append_child("testcase");
    test.append_attribute("name") = printable_lines(result.name).c_str();
    test.append_attribute("classname") = printable_lines(result.pipeline).c_str();
    test.append_attribute("file") = file.c_str();
    test.append_attribute("line") = result.line;
    test.append_attribute("time") = seconds(result.real_time).c_str();
    if (result.mismatches.empty()) continue;
    ++failures;
    const std::string details = explanation(result);
    pugi::xml_node failure = test.append_child("failure");
    failure.append_attribute("message") = details.substr(0, details.find('\n')).c_str();
    failure.text() = details.c_str();
  }
  suite.append_attribute("name") = file.c_str();
  suite.append_attribute("tests") = results.size();
  suite.append_attribute("failures") = failures;
  suite.append_attribute("time") = seconds(total).c_str();
  if (!document.save_file(path.c_str(), "  ")) {
    throw Error(ErrorType::configuration, "cannot write " + path,
                "Check that its folder exists, and that you may write there.");
  }
}

}  // namespace millrace::cli
