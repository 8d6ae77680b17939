#pragma once

#include "admin/provisioning/clients.hpp"
#include "base/loop.hpp"

/// Brings the managed queues that live on connections in line with the file. Nothing here deletes a queue.
namespace millrace::admin {

struct QueueChange {
  enum class Action { create, update, refuse };

  Action action = Action::update;
  /// In the file that was planned.
  const engine::QueueDefinition* queue = nullptr;
  std::string connection;
  std::string endpoint;
  /// One line for each setting, or the reason for `refuse` and what to do instead.
  std::vector<std::string> details;
  /// What somebody must agree to first, such as a shorter retention. Empty for most changes.
  std::string warning;

  // The work itself.
  std::shared_ptr<sqs::Api> api;
  /// Of a queue that exists.
  std::string url;
  /// The names of the attributes to set.
  std::vector<std::string> attributes;
  sqs::StringMap tags_to_set;
  std::vector<std::string> tags_to_remove;
};

struct Plan {
  std::size_t count(QueueChange::Action action) const;
  bool needs_agreement() const;

  /// On each connection, dead-letter queues come first. Queues that need no change are left out.
  std::vector<QueueChange> changes;
  std::size_t unchanged = 0;
  /// What could not be checked.
  std::vector<std::string> notes;
};

struct PlanOptions {
  /// A missing queue is created even where it looks like one that was renamed, or changed its type.
  bool all_new = false;
};

/// Changes nothing. `file` outlives the plan.
Task<Plan> make_plan(Loop& loop, const engine::Definition& file, Connect connect, PlanOptions options = {});

/// Does nothing, and throws, if the plan has a refusal. Warnings count as agreed to. After a failure part of the plan
/// may be done, and a new one gives the rest.
Task<> apply_plan(Loop& loop, const engine::Definition& file, const Plan& plan,
                  std::function<void(const QueueChange&)> on_done = {});

/// A diff for a terminal, in whole lines.
std::string plan_text(const Plan& plan);
/// `{changes: [{connection, queue, action, details, warning?}], notes}`
std::string plan_json(const Plan& plan);

}  // namespace millrace::admin
