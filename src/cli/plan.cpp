#include <fmt/core.h>

#include "base/task_group.hpp"
#include "base/text.hpp"
#include "cli/connect.hpp"
#include "cli/pipeline_file.hpp"
#include "cli/planning.hpp"
#include "nodes/all.hpp"

namespace millrace::cli {
namespace {

struct PlanCommandOptions : PlanningOptions {
  void declare(Command& command) {
    PlanningOptions::declare(command);
    command.flag("--json", json, "Print the plan as JSON");
  }

  bool json = false;
};

ExitStatus show_plan(const PlanCommandOptions& options) {
  const std::shared_ptr<const engine::Definition> file = load_and_report(options.file, {nodes::all()});
  if (!file) return bad_usage;
  net::IoLoop loop;
  const admin::Plan plan = plan_queues(loop, *file, options);
  fmt::print("{}", options.json ? admin::plan_json(plan) + "\n" : admin::plan_text(plan));
  return plan.count(admin::QueueChange::Action::refuse) == 0 ? success : work_failed;
}

}  // namespace

void PlanningOptions::declare(Command& command) {
  command.argument("FILE", file, "The pipeline file");
  command.flag("--new", plan.all_new, "Create a missing queue even if it looks like another with a new name or type");
}

admin::Plan plan_queues(net::IoLoop& loop, const engine::Definition& file, const PlanningOptions& options) {
  std::vector<std::string_view> embedded;
  for (const engine::QueueDefinition& queue : file.queues) {
    if (file.place(queue).is_embedded()) embedded.push_back(queue.key);
  }
  if (!embedded.empty()) {
    fmt::print(stderr,
               "note: left out, since `millrace run` creates them on the embedded broker: {}. A `default` connection "
               "puts them on AWS.\n",
               join(embedded, ", "));
  }
  return block_on(loop, admin::make_plan(loop, file, connector(loop), options.plan));
}

void add_plan(Command& root) {
  root.add("plan", "Show what `apply` would change in the file's queues on AWS", show_plan);
}

}  // namespace millrace::cli
