#include <iostream>

#include <fmt/core.h>
#include <unistd.h>

#include "base/task_group.hpp"
#include "base/text.hpp"
#include "cli/pipeline_file.hpp"
#include "cli/planning.hpp"
#include "nodes/all.hpp"

namespace millrace::cli {
namespace {

struct ApplyOptions : PlanningOptions {
  void declare(Command& command) {
    PlanningOptions::declare(command);
    command.flag("--yes,-y", yes, "Agree to the plan's warnings, such as that of a shorter retention");
  }

  bool yes = false;
};

bool agrees_to_warnings() {
  if (isatty(STDIN_FILENO) == 0) return false;
  fmt::print(stderr, "Go ahead, in spite of the warning? [y/N] ");
  std::string line;
  std::getline(std::cin, line);
  const std::string answer = to_lower(trim(line));
  return answer == "y" || answer == "yes";
}

ExitStatus apply_file(const ApplyOptions& options) {
  using enum admin::QueueChange::Action;
  flush_each_line();
  const std::shared_ptr<const engine::Definition> file = load_and_report(options.file, {nodes::all()});
  if (!file) return bad_usage;
  net::IoLoop loop;
  const admin::Plan plan = plan_queues(loop, *file, options);
  fmt::print("{}", admin::plan_text(plan));
  if (plan.count(refuse) == 0 && plan.needs_agreement() && !options.yes && !agrees_to_warnings()) {
    fmt::print(stderr, "Nothing was changed. To agree to the warning, run it again with --yes.\n");
    return work_failed;
  }
  block_on(loop, admin::apply_plan(loop, *file, plan, [](const admin::QueueChange& change) {
             fmt::print("{} {}\n", change.action == create ? "created" : "updated", change.queue->name);
           }));
  return success;
}

}  // namespace

void add_apply(Command& root) {
  root.add("apply", "Create and update the file's queues on AWS; it never deletes one", apply_file);
}

}  // namespace millrace::cli
