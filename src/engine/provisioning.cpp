#include "engine/provisioning.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "sqs/queue_address.hpp"

namespace millrace::engine {
namespace {

void add_after_its_dead_letter_queue(const QueueDefinition& queue, const Definition& file,
                                     std::vector<const QueueDefinition*>& order) {
  if (std::ranges::contains(order, &queue)) return;
  if (queue.dead_letter) add_after_its_dead_letter_queue(*file.find_queue(queue.dead_letter->queue), file, order);
  order.push_back(&queue);
}

/// Gives its URL.
Task<std::string> create_if_missing(sqs::Api& api, const Placement& placement) {
  sqs::CreateQueueRequest request{.name = placement.name};
  if (placement.is_fifo()) request.attributes["FifoQueue"] = "true";
  return api.create_queue(std::move(request));
}

Task<> update(sqs::Api& api, const std::string& url, const QueueDefinition& queue, const Definition& file) {
  sqs::StringMap current = co_await api.get_queue_attributes(url, {"All"});
  sqs::StringMap changes = queue.attributes(co_await dead_letter_arn(api, queue, file));
  std::erase_if(changes, [&](const auto& attribute) { return current[attribute.first] == attribute.second; });
  if (!changes.empty()) co_await api.set_queue_attributes(url, std::move(changes));
  if (!queue.tags.empty()) co_await api.tag_queue(url, {queue.tags.begin(), queue.tags.end()});
}

/// A queue's type is part of its name, so changing `fifo` makes another queue and strands what the first one holds.
Task<> warn_of_twin(sqs::Api& api, const QueueDefinition& queue, const Definition& file) {
  const std::optional<std::string> twin = name_of_other_type(queue);
  if (!twin || std::ranges::contains(file.queues, *twin, &QueueDefinition::name)) co_return;
  Result<std::string> url = co_await attempt(api.get_queue_url(*twin));
  if (!url.ok()) co_return;
  sqs::StringMap counts = co_await api.get_queue_attributes(url.value(), {"ApproximateNumberOfMessages"});
  if (counts["ApproximateNumberOfMessages"] == "0") co_return;
  log::warn("queue {} is now {}, but {} still holds {} messages; move them with `millrace queue dump` and `load`",
            queue.key, queue.name, *twin, counts["ApproximateNumberOfMessages"]);
}

}  // namespace

std::vector<const QueueDefinition*> in_creation_order(const Definition& file) {
  std::vector<const QueueDefinition*> order;
  for (const QueueDefinition& queue : file.queues) add_after_its_dead_letter_queue(queue, file, order);
  return order;
}

std::optional<std::string> name_of_other_type(const QueueDefinition& queue) {
  const std::string name = queue.fifo ? queue.name.substr(0, queue.name.rfind('.')) : queue.name + ".fifo";
  return sqs::parse_queue_address(name) ? std::optional(name) : std::nullopt;
}

Task<std::string> dead_letter_arn(sqs::Api& api, const QueueDefinition& queue, const Definition& file) {
  if (!queue.dead_letter) co_return "";
  const std::string url = co_await api.get_queue_url(file.place(*file.find_queue(queue.dead_letter->queue)).address);
  sqs::StringMap attributes = co_await api.get_queue_attributes(url, {"QueueArn"});
  co_return attributes["QueueArn"];
}

Task<> provision_embedded(const Definition& file, const std::function<sqs::Api&()>& broker) {
  for (const QueueDefinition* queue : in_creation_order(file)) {
    const Placement placement = file.place(*queue);
    if (!placement.is_embedded()) continue;
    const std::string url = co_await create_if_missing(broker(), placement);
    if (!queue->is_managed()) continue;
    co_await update(broker(), url, *queue, file);
    co_await warn_of_twin(broker(), *queue, file);
  }
  if (!file.local) co_return;
  for (const Placement& placement : file.placements()) {
    if (placement.queue == nullptr) co_await create_if_missing(broker(), placement);
  }
}

}  // namespace millrace::engine
