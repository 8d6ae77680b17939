#include "engine/file/definition.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "sqs/queue_address.hpp"

namespace millrace::engine {

std::string Placement::fingerprint() const {
  return fmt::format("{}|{}|{}", is_embedded() ? "embedded" : connection->fingerprint, address,
                     queue == nullptr ? "" : queue->fingerprint);
}

const ConnectionDefinition* Definition::find_connection(std::string_view name) const {
  const auto found = std::ranges::find(connections, name, &ConnectionDefinition::name);
  return found == connections.end() ? nullptr : &*found;
}

const QueueDefinition* Definition::find_queue(std::string_view key) const {
  const auto found = std::ranges::find(queues, key, &QueueDefinition::key);
  return found == queues.end() ? nullptr : &*found;
}

std::vector<std::string_view> Definition::queue_keys() const {
  std::vector<std::string_view> keys;
  keys.reserve(queues.size());
  for (const QueueDefinition& queue : queues) keys.push_back(queue.key);
  return keys;
}

const ConnectionDefinition* Definition::connection_for(std::string_view name, bool is_url_or_arn) const {
  if (local) return nullptr;
  const ConnectionDefinition* named = find_connection(name.empty() ? default_connection : name);
  return named == nullptr && is_url_or_arn ? &implicit_connection : named;
}

Placement Definition::place(const QueueDefinition& queue) const {
  const ConnectionDefinition* connection = connection_for(queue.connection, !queue.is_managed());
  return {connection, connection == nullptr ? queue.name : queue.address(), queue.name, &queue};
}

Placement Definition::place(std::string_view queue, std::string_view connection) const {
  if (const QueueDefinition* listed = find_queue(queue)) return place(*listed);
  const std::optional<sqs::QueueAddress> address = sqs::parse_queue_address(queue);
  if (!address) {
    throw Error(ErrorType::invalid_request, "`queue` must be a key of `queues`, or a queue's name, URL or ARN");
  }
  Placement placement{connection_for(connection, address->form != sqs::QueueAddress::Form::name), std::string(queue),
                      address->name};
  if (placement.is_embedded()) placement.address = address->name;
  for (const QueueDefinition& listed : queues) {
    if (listed.name != placement.name) continue;
    Placement same = place(listed);
    if (same.connection == placement.connection && same.address == placement.address) return same;
  }
  return placement;
}

std::vector<Placement> Definition::placements() const {
  std::vector<Placement> all;
  std::set<std::string> seen;
  const auto add = [&](Placement placement) {
    if (seen.insert(placement.fingerprint()).second) all.push_back(std::move(placement));
  };
  for (const QueueDefinition& queue : queues) add(place(queue));
  for (const PipelineDefinition& pipeline : pipelines) {
    for (const QueueUse& use : pipeline.queue_uses) {
      if (!use.queue.value_or("").empty()) add(place(*use.queue, use.connection));
    }
  }
  return all;
}

}  // namespace millrace::engine
