#include "cli/pipeline_file.hpp"

#include <cstdio>

#include <fmt/core.h>

#include "engine/deployment.hpp"

namespace millrace::cli {

std::shared_ptr<const engine::Definition> load_and_report(const std::string& path, const engine::LoadOptions& options) {
  const engine::Loaded loaded = engine::load_file(path, options);
  for (const engine::Problem& problem : loaded.problems.all()) fmt::print(stderr, "{}\n", problem.describe(path));
  return loaded.definition;
}

void flush_each_line() {
  static_cast<void>(std::setvbuf(stdout, nullptr, _IOLBF, 0));
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace millrace::cli
