#pragma once

#include "base/task_group.hpp"
#include "broker/registry.hpp"

namespace millrace::broker {

/// Runs the tasks that drain dead-letter queues. Each is stored with its source queue, and goes on after a restart.
class MoveTasks {
 public:
  explicit MoveTasks(Registry& queues);

  /// Gives the task's handle.
  std::string start(const StartMoveTaskRequest& request);
  std::vector<MoveTaskReport> list(std::string_view source_arn, int max_results) const;
  /// Gives the number of messages moved.
  std::int64_t cancel(std::string_view handle);

 private:
  HostedQueue& queue_with_arn(std::string_view arn, std::string_view parameter) const;
  std::string handle_of(const HostedQueue& source, const MoveTask& task) const;
  Task<> run(std::shared_ptr<HostedQueue> source);
  /// Moves the next few messages, or ends the task. Gives the pause before the next step.
  Duration step(HostedQueue& source, MoveTask& task);

  Registry& queues_;
  TaskGroup running_;
};

bool dead_letters_into(const HostedQueue& source, const HostedQueue& target);

}  // namespace millrace::broker
