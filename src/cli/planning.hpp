#pragma once

#include "admin/provisioning/plan.hpp"
#include "cli/command_line.hpp"
#include "net/io_loop.hpp"

namespace millrace::cli {

/// What `plan` and `apply` both take.
struct PlanningOptions {
  void declare(Command& command);

  std::string file;
  admin::PlanOptions plan;
};

/// Also says what the plan leaves out: the managed queues that live on the embedded broker.
admin::Plan plan_queues(net::IoLoop& loop, const engine::Definition& file, const PlanningOptions& options);

}  // namespace millrace::cli
