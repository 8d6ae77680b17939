#include <set>

#include <unistd.h>

#include "admin/rehearsal/stand_in_variables.hpp"
#include "admin/rehearsal/verdict.hpp"
#include "base/file.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/command_line.hpp"
#include "cli/pipeline_file.hpp"
#include "cli/test_report.hpp"
#include "nodes/all.hpp"

namespace millrace::cli {
namespace {

struct TestOptions {
  void declare(Command& command) {
    command.argument("FILE", file, "The pipeline file");
    command.option("--only", "TEXT", only, "Run only the tests whose names have this in them");
    command.option("--junit", "PATH", junit, "Also write the results there, as JUnit XML");
  }

  std::string file;
  std::string only;
  std::string junit;
};

std::shared_ptr<const engine::Definition> load_for_tests(const std::string& path) {
  const std::map<std::string, std::string> stand_ins = admin::stand_in_variables(read_file(path), process_environment);
  std::set<std::string> made_up;
  const auto environment = [&](const std::string& name) -> std::optional<std::string> {
    const auto stand_in = stand_ins.find(name);
    if (stand_in == stand_ins.end()) return process_environment(name);
    made_up.insert(name);
    return stand_in->second;
  };
  std::shared_ptr<const engine::Definition> file =
      load_and_report(path, {.types = nodes::all(), .environment = environment, .local = true});
  if (!file && !made_up.empty()) {
    fmt::print(stderr, "These are not set, so text was made up for them: {}. Set any that must have a certain form.\n",
               join(made_up, ", "));
  }
  return file;
}

TestResult run_one_test(const std::shared_ptr<const engine::Definition>& file, const engine::TestDefinition& test) {
  const auto start = std::chrono::steady_clock::now();
  admin::Recording recording = admin::record_test(file, test);
  return {.name = test.name,
          .pipeline = test.pipeline,
          .line = test.at.line,
          .mismatches = admin::mismatches(test.expect, recording),
          .log = std::move(recording.log),
          .virtual_time = recording.took,
          .real_time = std::chrono::steady_clock::now() - start};
}

ExitStatus run_tests(const TestOptions& options) {
  const std::shared_ptr<const engine::Definition> file = load_for_tests(options.file);
  if (!file) return bad_usage;
  // So that `not_logged` holds at every level.
  log::configure(log::Level::debug, log::Format::text);
  const bool with_colour = isatty(STDOUT_FILENO) != 0 && !process_environment("NO_COLOR");

  std::vector<TestResult> results;
  std::size_t failed = 0;
  for (const std::shared_ptr<const engine::TestDefinition>& test : file->tests) {
    if (!to_lower(test->name).contains(to_lower(options.only))) continue;
    const TestResult& result = results.emplace_back(run_one_test(file, *test));
    if (!result.mismatches.empty()) ++failed;
    fmt::print("{}", describe(result, options.file, with_colour));
    std::fflush(stdout);
  }
  if (file->tests.empty()) {
    throw Error(ErrorType::configuration, options.file + " has no `tests`",
                "Add some; `millrace init` writes a file with two.");
  }
  if (results.empty()) {
    throw Error(ErrorType::configuration, fmt::format("no test has `{}` in its name", options.only),
                "Correct `--only`.");
  }
  fmt::print("\n{}: {} passed, {} failed\n", counted(results.size(), "test"), results.size() - failed, failed);
  if (!options.junit.empty()) write_junit(options.junit, results, options.file);
  return failed == 0 ? success : work_failed;
}

}  // namespace

void add_test(Command& root) {
  root.add("test", "Run a file's tests, on a virtual clock and with no connection", run_tests);
}

}  // namespace millrace::cli
