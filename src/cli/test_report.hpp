#pragma once

#include <string>
#include <vector>

#include "base/time.hpp"

namespace millrace::cli {

struct TestResult {
  std::string name;
  std::string pipeline;
  int line = 0;
  /// None if it passed.
  std::vector<std::string> mismatches;
  std::vector<std::string> log;
  Duration virtual_time{};
  Duration real_time{};
};

/// For people. `file` is the path as it was given.
std::string describe(const TestResult& result, const std::string& file, bool with_colour);
/// For CI.
void write_junit(const std::string& path, const std::vector<TestResult>& results, const std::string& file);

}  // namespace millrace::cli
