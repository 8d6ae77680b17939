#include <fmt/core.h>

#include "cli/command_line.hpp"
#include "cli/pipeline_file.hpp"
#include "nodes/all.hpp"

namespace millrace::cli {
namespace {

struct CheckOptions {
  void declare(Command& command) { command.argument("FILE", file, "The pipeline file"); }

  std::string file;
};

ExitStatus check(const CheckOptions& options) {
  const std::shared_ptr<const engine::Definition> file = load_and_report(options.file, {nodes::all()});
  if (!file) return bad_usage;
  fmt::print("{} is valid: {}, {}\n", options.file, counted(file->pipelines.size(), "pipeline"),
             counted(file->queues.size(), "queue"));
  return success;
}

}  // namespace

void add_check(Command& root) {
  root.add("check", "Report every problem in a file, without running it", check);
}

}  // namespace millrace::cli
