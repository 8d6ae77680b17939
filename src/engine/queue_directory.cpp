#include "engine/queue_directory.hpp"

namespace millrace::engine {
namespace {

struct QueueWithClient {
  QueueWithClient(Loop& loop, std::shared_ptr<sqs::Api> client, delivery::QueueIdentity identity)
      : api(std::move(client)), queue(loop, *api, std::move(identity)) {}

  std::shared_ptr<sqs::Api> api;
  delivery::Queue queue;
};

std::string suffix_for(QueueDirectory::CallTimeout timeout) {
  return timeout ? "|" + format_duration(*timeout) : "";
}

}  // namespace

std::shared_ptr<sqs::Api> QueueDirectory::api(const ConnectionDefinition* connection, CallTimeout timeout) {
  if (connection == nullptr) return {std::shared_ptr<void>(), &host_.embedded_broker()};
  std::shared_ptr<sqs::Api>& known = apis_[connection->fingerprint + suffix_for(timeout)];
  if (!known) {
    ConnectionDefinition settings = *connection;
    settings.timeout = timeout.value_or(settings.timeout);
    known = host_.connect(settings);
  }
  return known;
}

std::shared_ptr<delivery::Queue> QueueDirectory::queue(const Placement& placement, CallTimeout timeout) {
  const std::string key = placement.fingerprint() + suffix_for(placement.is_embedded() ? std::nullopt : timeout);
  if (const auto known = queues_.find(key); known != queues_.end()) return known->second;
  if (queues_.size() >= most_queues_) forget_unused();

  delivery::QueueIdentity identity{.name = placement.name, .embedded = placement.is_embedded()};
  if (placement.address != placement.name) identity.url = placement.address;
  const auto made =
      std::make_shared<QueueWithClient>(host_.loop, api(placement.connection, timeout), std::move(identity));
  return queues_[key] = std::shared_ptr<delivery::Queue>(made, &made->queue);
}

std::optional<Placement> QueueDirectory::embedded_queue_at(std::string_view url, const Definition& file) const {
  if (host_.embedded_url.empty() || !url.starts_with(host_.embedded_url + "/")) return std::nullopt;
  const std::string name(url.substr(url.rfind('/') + 1));
  for (const QueueDefinition& listed : file.queues) {
    if (listed.name == name && file.place(listed).is_embedded()) return file.place(listed);
  }
  return Placement{.address = name, .name = name};
}

void QueueDirectory::forget_unused() {
  const auto is_unused = [](const auto& entry) { return entry.second.use_count() <= 1; };
  std::erase_if(queues_, is_unused);
  std::erase_if(apis_, is_unused);
  most_queues_ = queues_.size() + usual_most_queues;
}

}  // namespace millrace::engine
