#include <fmt/core.h>

#include "admin/provisioning/connection_check.hpp"
#include "base/task_group.hpp"
#include "cli/command_line.hpp"
#include "cli/connect.hpp"
#include "cli/pipeline_file.hpp"
#include "nodes/all.hpp"

namespace millrace::cli {
namespace {

struct CheckOptions {
  void declare(Command& command) {
    command.argument("FILE", file, "The pipeline file");
    command.flag("--connect", connect, "Also try each connection, and look for the file's queues on it");
  }

  std::string file;
  bool connect = false;
};

/// Gives whether all is well.
bool print_report(const std::string& connection, Result<admin::ConnectionReport> report) {
  using enum admin::QueueFinding::Outcome;
  if (!report.ok()) {
    fmt::print(stderr, "connection {}: {}\n", connection, report.error().describe());
    return false;
  }
  fmt::print("connection {}: {}\n", connection, report.value().summary);
  bool well = true;
  for (const admin::QueueFinding& finding : report.value().queues) {
    fmt::print(finding.outcome == failed ? stderr : stdout, "  queue {}: {}{}\n", finding.queue,
               finding.outcome == warning ? "warning: " : "", finding.text);
    well = well && finding.outcome != failed;
  }
  return well;
}

ExitStatus check_connections(const engine::Definition& file) {
  const std::vector<const engine::ConnectionDefinition*> connections = admin::connections_of(file);
  if (connections.empty()) fmt::print("It has no connection to try: its queues live on the embedded broker.\n");
  net::IoLoop loop;
  ExitStatus status = success;
  for (const engine::ConnectionDefinition* connection : connections) {
    const auto report = block_on(loop, attempt(admin::check_connection(file, *connection, connector(loop))));
    if (!print_report(connection->name, report)) status = work_failed;
  }
  return status;
}

ExitStatus check(const CheckOptions& options) {
  flush_each_line();
  const std::shared_ptr<const engine::Definition> file = load_and_report(options.file, {nodes::all()});
  if (!file) return bad_usage;
  fmt::print("{} is valid: {}, {}\n", options.file, counted(file->pipelines.size(), "pipeline"),
             counted(file->queues.size(), "queue"));
  return options.connect ? check_connections(*file) : success;
}

}  // namespace

void add_check(Command& root) {
  root.add("check", "Report every problem in a file, without running it", check);
}

}  // namespace millrace::cli
