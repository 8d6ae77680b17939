#include "broker/move_tasks.hpp"

#include <algorithm>

#include <boost/json/parse.hpp>
#include <fmt/core.h>

#include "base/digest.hpp"
#include "base/json_writer.hpp"
#include "broker/transfer.hpp"
#include "sqs/errors.hpp"
#include "sqs/validation.hpp"

namespace millrace::broker {
namespace {

constexpr int max_move_rate = 500;
constexpr int most_tasks_listed = 10;
constexpr std::size_t most_active_tasks = 100;
constexpr Seconds longest_task = 36h;
constexpr Seconds pause_without_room = 1s;

constexpr std::array<std::string_view, 5> status_names{"RUNNING", "COMPLETED", "CANCELLING", "CANCELLED", "FAILED"};

struct TaskHandle {
  std::string task_id;
  std::string source_arn;
};

TaskHandle parse_task_handle(std::string_view handle) {
  boost::json::error_code error;
  const boost::json::value parsed = boost::json::parse(from_base64(handle).value_or(""), error);
  const auto member = [&](std::string_view pointer) {
    const boost::json::value* found = parsed.find_pointer(pointer, error);
    if (found != nullptr && found->is_string()) return std::string(found->get_string());
    throw sqs::make_error("InvalidParameterValue", "Value for parameter TaskHandle is invalid.");
  };
  return {member("/taskId"), member("/sourceArn")};
}

bool has_active_task(const HostedQueue& queue) {
  return !queue.definition.move_tasks.empty() && queue.definition.move_tasks.front().active();
}

void fail_task(MoveTask& task, std::string reason) {
  task.status = MoveTask::Status::failed;
  task.failure_reason = std::move(reason);
}

}  // namespace

bool dead_letters_into(const HostedQueue& source, const HostedQueue& target) {
  const std::optional<RedrivePolicy>& policy = source.settings().redrive;
  return policy && name_in_arn(policy->target_arn) == target.definition.name;
}

MoveTasks::MoveTasks(Registry& queues) : queues_(queues), running_(queues.loop()) {
  for (const auto& [name, queue] : queues.all()) {
    if (has_active_task(*queue)) running_.spawn(run(queue));
  }
}

std::string MoveTasks::start(const StartMoveTaskRequest& request) {
  const auto refuse = [](const char* text) { return sqs::make_error("InvalidParameterValue", text); };
  HostedQueue& source = queue_with_arn(request.source_arn, "SourceArn");
  if (std::ranges::none_of(queues_.all(),
                           [&](const auto& other) { return dead_letters_into(*other.second, source); })) {
    throw refuse("Source queue must be configured as a Dead Letter Queue.");
  }
  const std::string destination_arn = request.destination_arn.value_or("");
  if (!destination_arn.empty()) require_same_type(source, queue_with_arn(destination_arn, "DestinationArn"));
  if (const int rate = request.max_per_second.value_or(1); rate < 1 || rate > max_move_rate) {
    throw sqs::invalid_parameter(std::to_string(rate), "MaxNumberOfMessagesPerSecond", "Must be between 1 and 500.");
  }
  if (has_active_task(source)) {
    throw refuse(
        "There is already a task running. Only one active task is allowed for a source queue arn at a given time.");
  }
  if (running_.size() >= most_active_tasks) {
    throw sqs::make_error("UnsupportedOperation", "At most 100 message move tasks can be active at a given time.");
  }

  const WallTime now = source.catch_up();
  std::vector<MoveTask>& tasks = source.definition.move_tasks;
  if (tasks.size() == most_tasks_listed) tasks.pop_back();
  tasks.insert(tasks.begin(), {.id = format_uuid(queues_.loop().random().uuid()),
                               .destination_arn = destination_arn,
                               .max_per_second = request.max_per_second.value_or(0),
                               .to_move = static_cast<std::int64_t>(source.messages.depth().visible),
                               .started_at = now});
  source.save();
  running_.spawn(run(source.shared_from_this()));
  return handle_of(source, tasks.front());
}

std::vector<MoveTaskReport> MoveTasks::list(std::string_view source_arn, int max_results) const {
  const HostedQueue& source = queue_with_arn(source_arn, "SourceArn");
  if (max_results < 1 || max_results > most_tasks_listed) {
    throw sqs::invalid_parameter(std::to_string(max_results), "MaxResults", "Must be between 1 and 10, if provided.");
  }
  std::vector<MoveTaskReport> reports;
  for (const MoveTask& task : source.definition.move_tasks) {
    if (std::ssize(reports) == max_results) break;
    reports.push_back({
        .task_handle = task.status == MoveTask::Status::running ? handle_of(source, task) : "",
        .status = std::string(status_names.at(static_cast<std::size_t>(task.status))),
        .source_arn = queues_.arn_of(source),
        .destination_arn = task.destination_arn.empty() ? std::nullopt : std::optional(task.destination_arn),
        .max_per_second = task.max_per_second == 0 ? std::nullopt : std::optional(task.max_per_second),
        .moved = task.moved,
        .to_move = task.to_move,
        .failure_reason = task.failure_reason,
        .started_at = task.started_at,
    });
  }
  return reports;
}

std::int64_t MoveTasks::cancel(std::string_view handle) {
  const auto [task_id, source_arn] = parse_task_handle(handle);
  HostedQueue& source = queue_with_arn(source_arn, "SourceArn");
  const auto task = std::ranges::find(source.definition.move_tasks, task_id, &MoveTask::id);
  if (task == source.definition.move_tasks.end()) {
    throw sqs::make_error("ResourceNotFoundException", "Task does not exist.");
  }
  if (task->status != MoveTask::Status::running) {
    throw sqs::make_error("InvalidParameterValue", "Only active tasks can be cancelled.");
  }
  task->status = MoveTask::Status::cancelling;
  source.save();
  return task->moved;
}

HostedQueue& MoveTasks::queue_with_arn(std::string_view arn, std::string_view parameter) const {
  if (arn.empty()) throw sqs::missing_parameter(parameter);
  if (HostedQueue* queue = queues_.with_arn(arn)) return *queue;
  throw sqs::make_error("ResourceNotFoundException",
                        fmt::format("The resource that you specified for the {} parameter doesn't exist.", parameter));
}

std::string MoveTasks::handle_of(const HostedQueue& source, const MoveTask& task) const {
  JsonWriter json;
  json.begin_object().member("taskId", task.id).member("sourceArn", queues_.arn_of(source)).end_object();
  return to_base64(json.take());
}

Task<> MoveTasks::run(std::shared_ptr<HostedQueue> source) {
  // A paced task waits before its first message too, or it would beat its rate.
  const int rate = source->definition.move_tasks.front().max_per_second;
  for (Time due = queues_.loop().now() + (rate == 0 ? Duration() : Duration(1s) / rate);;) {
    co_await Sleep(queues_.loop(), due - queues_.loop().now());
    if (source->deleted()) co_return;
    MoveTask& task = source->definition.move_tasks.front();
    due = queues_.loop().now() + step(*source, task);
    source->save();
    source->settle();
    if (!task.active()) co_return;
    // The journal reports its own failures, and keeps trying.
    co_await attempt(queues_.synced());
  }
}

Duration MoveTasks::step(HostedQueue& source, MoveTask& task) {
  const WallTime now = source.catch_up();
  if (task.status == MoveTask::Status::cancelling) {
    task.status = MoveTask::Status::cancelled;
  } else if (now - task.started_at > longest_task) {
    fail_task(task, "The task ran for more than 36 hours.");
  }
  if (!task.active()) return {};

  // It stops at the number that it set out to move, so that messages that fail again do not go round for ever.
  const std::int64_t share = task.max_per_second == 0 ? task.to_move : std::max(task.max_per_second / 10, 1);
  const std::int64_t goal = std::min(task.moved + share, task.to_move);
  try {
    TransferBudget budget;
    source.messages.serve([&](Message& message) {
      if (task.moved >= goal || budget.spent()) return Queue::Verdict::stop;
      budget.spend(redrive(queues_, source, message, task.destination_arn, now));
      ++task.moved;
      return Queue::Verdict::go_on;
    });
  } catch (const Error& error) {
    if (error.aws_code == "ServiceUnavailable") return pause_without_room;
    fail_task(task, error.aws_code.empty() ? error.message : error.aws_code);
    return {};
  }
  if (task.moved >= task.to_move || !source.messages.can_serve()) task.status = MoveTask::Status::completed;
  return task.max_per_second == 0 ? Duration() : Duration(1s) * share / task.max_per_second;
}

}  // namespace millrace::broker
