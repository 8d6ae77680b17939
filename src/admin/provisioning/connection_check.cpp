#include "admin/provisioning/connection_check.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "sqs/remote_client.hpp"

namespace millrace::admin {
namespace {

bool has_own_address(const engine::Placement& placement) {
  return placement.address != placement.name;
}

bool may_be_used(const engine::Placement& placement, const engine::Definition& file) {
  const auto is_about_it = [&](const engine::QueueUse& use) {
    return !use.queue ||
           (!use.queue->empty() && file.place(*use.queue, use.connection).fingerprint() == placement.fingerprint());
  };
  return std::ranges::any_of(file.pipelines, [&](const engine::PipelineDefinition& pipeline) {
    return std::ranges::any_of(pipeline.queue_uses, is_about_it);
  });
}

/// Gives its URL. A name that resolves shows that the queue exists, but a URL or an ARN resolves with no call.
Task<std::string> look_up_queue(sqs::Api& api, const engine::Placement& placement) {
  std::string url = co_await api.get_queue_url(placement.address);
  if (has_own_address(placement)) co_await api.get_queue_attributes(url, {"VisibilityTimeout"});
  co_return url;
}

Task<QueueFinding> find_queue(sqs::Api& api, const engine::Placement& placement, const engine::Definition& file) {
  using enum QueueFinding::Outcome;
  const std::string& label = placement.queue == nullptr ? placement.name : placement.queue->key;
  Result<std::string> url = co_await attempt(look_up_queue(api, placement));
  if (url.ok()) co_return QueueFinding{fine, label, url.value()};

  const Error& error = url.error();
  if (error.type == ErrorType::access_denied) {
    if (!may_be_used(placement, file)) co_return QueueFinding{fine, label, "access is denied, but no pipeline uses it"};
    if (has_own_address(placement))
      co_return QueueFinding{warning, label, "sqs:GetQueueAttributes is denied, so whether it exists is unknown"};
  } else if (error.type != ErrorType::queue_not_found) {
    throw Error(error);
  } else if (placement.queue != nullptr && placement.queue->is_managed()) {
    co_return QueueFinding{warning, label, error.message + "; `millrace apply` creates it"};
  }
  co_return QueueFinding{failed, label, error.describe()};
}

std::string describe_listing(Result<sqs::QueuePage>& listing) {
  if (!listing.ok()) {
    return listing.error().type == ErrorType::access_denied ? "sqs:ListQueues is denied, which only `sqs_list` needs"
                                                            : "with no region set, no queues were listed";
  }
  const std::size_t count = listing.value().queue_urls.size();
  return fmt::format("it has {}{} queue{}", listing.value().next_token ? "over " : "", count, count == 1 ? "" : "s");
}

}  // namespace

Task<ConnectionReport> check_connection(const engine::Definition& file, const engine::ConnectionDefinition& connection,
                                        Connect connect) {
  const std::shared_ptr<sqs::Api> api = connect(connection);
  const std::vector<engine::Placement> placements = queues_on(file, connection);
  Result<sqs::QueuePage> listing = co_await attempt(api->list_queues({.max_results = most_listed_queues}));

  // A connection needs no region of its own if its queues bring theirs. Any other fault comes again with those.
  const auto addressed = std::ranges::find_if(placements, has_own_address);
  const bool lacks_region =
      !listing.ok() && listing.error().type == ErrorType::configuration && addressed != placements.end();
  if (!listing.ok() && !lacks_region && listing.error().type != ErrorType::access_denied) throw Error(listing.error());

  ConnectionReport report;
  for (const engine::Placement& placement : placements)
    report.queues.push_back(co_await find_queue(*api, placement, file));
  std::string credentials;
  if (auto* remote = dynamic_cast<sqs::RemoteClient*>(api.get())) {
    credentials = " from " + co_await remote->connection().credential_source();
  }
  report.summary =
      fmt::format("{} accepts the credentials{}; {}", endpoint_of(*api, lacks_region ? addressed->address : ""),
                  credentials, describe_listing(listing));
  co_return report;
}

}  // namespace millrace::admin
