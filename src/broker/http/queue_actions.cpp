#include <array>

#include "broker/http/actions.hpp"

namespace millrace::broker {
namespace {

namespace wire = sqs::wire;

sqs::QueuePage for_caller(const Call& call, sqs::QueuePage page) {
  for (std::string& url : page.queue_urls) url = call.for_caller(std::move(url));
  return page;
}

Task<net::HttpResponse> create_queue(Broker& broker, Call& call) {
  std::string url = co_await broker.create_queue(call.read<sqs::CreateQueueRequest>());
  co_return call.reply(wire::QueueUrl{call.for_caller(std::move(url))});
}

Task<net::HttpResponse> get_queue_url(Broker& broker, Call& call) {
  std::string url = co_await broker.get_queue_url(call.read<wire::GetQueueUrl>().name);
  co_return call.reply(wire::QueueUrl{call.for_caller(std::move(url))});
}

Task<net::HttpResponse> list_queues(Broker& broker, Call& call) {
  co_return call.reply(for_caller(call, co_await broker.list_queues(call.read<sqs::ListQueuesRequest>())));
}

Task<net::HttpResponse> delete_queue(Broker& broker, Call& call) {
  co_await broker.delete_queue(call.read<wire::QueueUrl>().queue_url);
  co_return call.reply();
}

Task<net::HttpResponse> purge_queue(Broker& broker, Call& call) {
  co_await broker.purge_queue(call.read<wire::QueueUrl>().queue_url);
  co_return call.reply();
}

Task<net::HttpResponse> get_queue_attributes(Broker& broker, Call& call) {
  auto [queue_url, names] = call.read<wire::GetQueueAttributes>();
  wire::QueueAttributes result;
  result.attributes = co_await broker.get_queue_attributes(std::move(queue_url), std::move(names));
  co_return call.reply(result);
}

Task<net::HttpResponse> set_queue_attributes(Broker& broker, Call& call) {
  auto [queue_url, attributes] = call.read<wire::QueueAttributes>();
  co_await broker.set_queue_attributes(std::move(queue_url), std::move(attributes));
  co_return call.reply();
}

Task<net::HttpResponse> list_queue_tags(Broker& broker, Call& call) {
  wire::QueueTags result;
  result.tags = co_await broker.list_queue_tags(call.read<wire::QueueUrl>().queue_url);
  co_return call.reply(result);
}

Task<net::HttpResponse> tag_queue(Broker& broker, Call& call) {
  auto [queue_url, tags] = call.read<wire::QueueTags>();
  co_await broker.tag_queue(std::move(queue_url), std::move(tags));
  co_return call.reply();
}

Task<net::HttpResponse> untag_queue(Broker& broker, Call& call) {
  auto [queue_url, keys] = call.read<wire::UntagQueue>();
  co_await broker.untag_queue(std::move(queue_url), std::move(keys));
  co_return call.reply();
}

Task<net::HttpResponse> add_permission(Broker& broker, Call& call) {
  auto [queue_url, label, accounts, actions] = call.read<wire::Permission>();
  AddPermissionRequest request{std::move(queue_url), std::move(label), std::move(accounts), std::move(actions)};
  co_await broker.add_permission(std::move(request));
  co_return call.reply();
}

Task<net::HttpResponse> remove_permission(Broker& broker, Call& call) {
  auto request = call.read<wire::Permission>();
  co_await broker.remove_permission(std::move(request.queue_url), std::move(request.label));
  co_return call.reply();
}

Task<net::HttpResponse> list_dead_letter_source_queues(Broker& broker, Call& call) {
  auto [queue_url, max_results, next_token] = call.read<wire::ListDeadLetterSources>();
  ListDeadLetterSourcesRequest request{std::move(queue_url), max_results, std::move(next_token)};
  sqs::QueuePage page = co_await broker.list_dead_letter_source_queues(std::move(request));
  co_return call.reply(wire::DeadLetterSources{for_caller(call, std::move(page))});
}

Task<net::HttpResponse> start_message_move_task(Broker& broker, Call& call) {
  auto task = call.read<wire::MoveTask>();
  StartMoveTaskRequest request{std::move(task.source_arn), std::move(task.destination_arn), task.max_per_second};
  wire::MoveTask result;
  result.task_handle = co_await broker.start_message_move_task(std::move(request));
  co_return call.reply(result);
}

Task<net::HttpResponse> list_message_move_tasks(Broker& broker, Call& call) {
  auto [source_arn, max_results] = call.read<wire::ListMoveTasks>();
  const std::vector<MoveTaskReport> reports = co_await broker.list_message_move_tasks(source_arn, max_results);
  wire::MoveTasks result;
  for (const MoveTaskReport& report : reports) {
    result.tasks.push_back({
        .task_handle = report.task_handle,
        .status = report.status,
        .source_arn = report.source_arn,
        .destination_arn = report.destination_arn,
        .max_per_second = report.max_per_second,
        .moved = report.moved,
        .to_move = report.to_move,
        .failure_reason = report.failure_reason,
        .started_at = report.started_at.time_since_epoch().count(),
    });
  }
  co_return call.reply(result);
}

Task<net::HttpResponse> cancel_message_move_task(Broker& broker, Call& call) {
  wire::MoveTask result;
  result.moved = co_await broker.cancel_message_move_task(call.read<wire::MoveTask>().task_handle);
  co_return call.reply(result);
}

}  // namespace

std::span<const Action> queue_actions() {
  static constexpr auto actions = std::to_array<Action>({
      {.name = "CreateQueue", .perform = create_queue, .root_only = true},
      {.name = "ListQueues", .perform = list_queues, .root_only = true},
      {"GetQueueUrl", get_queue_url},
      {"DeleteQueue", delete_queue},
      {"PurgeQueue", purge_queue},
      {"GetQueueAttributes", get_queue_attributes},
      {"SetQueueAttributes", set_queue_attributes},
      {"ListQueueTags", list_queue_tags},
      {"TagQueue", tag_queue},
      {"UntagQueue", untag_queue},
      {"AddPermission", add_permission},
      {"RemovePermission", remove_permission},
      {"ListDeadLetterSourceQueues", list_dead_letter_source_queues},
      {"StartMessageMoveTask", start_message_move_task},
      {"ListMessageMoveTasks", list_message_move_tasks},
      {"CancelMessageMoveTask", cancel_message_move_task},
  });
  return actions;
}

}  // namespace millrace::broker
