#pragma once

#include <map>
#include <memory>

#include "delivery/queue.hpp"
#include "engine/file/definition.hpp"
#include "engine/host.hpp"

namespace millrace::engine {

/// The clients and queues that pipelines use. Each exists once, and lasts through reloads for as long as it is used.
class QueueDirectory {
 public:
  /// In place of the connection's own. It takes a client of its own, since one call carries many messages.
  using CallTimeout = std::optional<Duration>;

  explicit QueueDirectory(Host& host) : host_(host) {}

  /// `connection` is null for the embedded broker.
  std::shared_ptr<sqs::Api> api(const ConnectionDefinition* connection, CallTimeout timeout = {});
  std::shared_ptr<delivery::Queue> queue(const Placement& placement, CallTimeout timeout = {});
  /// For a URL that the embedded broker gave out, such as a `meta.queueUrl`.
  std::optional<Placement> embedded_queue_at(std::string_view url, const Definition& file) const;
  /// Lets go of what nothing else refers to.
  void forget_unused();

 private:
  /// How many queues that messages chose are remembered, with their URLs.
  static constexpr std::size_t usual_most_queues = 1000;

  Host& host_;
  std::map<std::string, std::shared_ptr<sqs::Api>> apis_;
  std::map<std::string, std::shared_ptr<delivery::Queue>> queues_;
  std::size_t most_queues_ = usual_most_queues;
};

}  // namespace millrace::engine
