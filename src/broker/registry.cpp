#include "broker/registry.hpp"

#include <fmt/core.h>

#include "sqs/errors.hpp"

namespace millrace::broker {

Registry::Registry(Loop& loop, BrokerOptions broker_options)
    : options(std::move(broker_options)),
      loop_(loop),
      journal_(options.data_folder ? Journal::on_disk(loop, *options.data_folder) : Journal::in_memory(loop)) {
  journal_->load([this](Definition definition) -> HostedQueue& { return host(std::move(definition)); });
}

HostedQueue& Registry::at(std::string_view url) const {
  if (url.ends_with('/')) url.remove_suffix(1);
  HostedQueue* queue = named(url.substr(url.rfind('/') + 1));
  if (queue == nullptr) throw no_such_queue();
  return *queue;
}

HostedQueue* Registry::named(std::string_view name) const {
  const auto found = queues_.find(name);
  return found == queues_.end() ? nullptr : found->second.get();
}

HostedQueue& Registry::host(Definition definition) {
  auto queue = std::make_shared<HostedQueue>(loop_, *journal_, std::move(definition));
  return *queues_.emplace(queue->definition.name, queue).first->second;
}

void Registry::remove(HostedQueue& queue) {
  queue.mark_deleted();
  queues_.erase(queues_.find(queue.definition.name));
}

std::string Registry::url_of(const HostedQueue& queue) const {
  return fmt::format("{}/{}/{}", options.base_url, options.account, queue.definition.name);
}

std::string Registry::arn_of(const HostedQueue& queue) const {
  return fmt::format("arn:aws:sqs:{}:{}:{}", options.region, options.account, queue.definition.name);
}

Error no_such_queue() {
  Error error = sqs::make_error("QueueDoesNotExist", "The specified queue does not exist.");
  error.solution = "Check the queue's name, or add it to the file's `queues`.";
  return error;
}

}  // namespace millrace::broker
