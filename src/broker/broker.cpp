#include "broker/parts.hpp"

namespace millrace::broker {

Broker::Broker(Loop& loop, BrokerOptions options) : parts_(std::make_unique<Parts>(loop, std::move(options))) {}
Broker::~Broker() = default;

const BrokerOptions& Broker::options() const {
  return parts_->queues.options;
}

void Broker::set_base_url(std::string base_url) {
  parts_->queues.journal().announce(base_url);
  parts_->queues.options.base_url = std::move(base_url);
}

void Broker::require_queue(std::string_view queue_url) const {
  parts_->queues.at(queue_url);
}

void Broker::end_long_polls() {
  parts_->polls_ended = true;
  for (const auto& [name, queue] : parts_->queues.all()) queue->end_polls();
}

StoreStats Broker::store_stats() const {
  return parts_->queues.journal().stats();
}

Task<std::string> Broker::start_message_move_task(StartMoveTaskRequest request) {
  std::string handle = parts_->move_tasks.start(request);
  co_await parts_->queues.synced();
  co_return handle;
}

Task<std::vector<MoveTaskReport>> Broker::list_message_move_tasks(std::string source_arn,
                                                                  std::optional<int> max_results) {
  std::vector<MoveTaskReport> reports = parts_->move_tasks.list(source_arn, max_results.value_or(1));
  // What is reported as moved must have arrived.
  co_await parts_->queues.synced();
  co_return reports;
}

Task<std::int64_t> Broker::cancel_message_move_task(std::string task_handle) {
  const std::int64_t moved = parts_->move_tasks.cancel(task_handle);
  co_await parts_->queues.synced();
  co_return moved;
}

}  // namespace millrace::broker
