#include "admin/provisioning/connection_check.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "sqs/remote_client.hpp"

namespace millrace::admin {
namespace {

bool has_own_address(const engine::Placement& placement) {
  return placement.address != placement.name;
}

Task<QueueFinding> find_queue(sqs::Api& api, const engine::Placement& placement) {
  using enum QueueFinding::Outcome;
  const std::string& label = placement.queue == nullptr ? placement.name : placement.queue->key;
  Result<std::string> url = co_await attempt(api.get_queue_url(placement.address));
  std::optional<Error> error;
  if (url.ok()) {
    const Result<sqs::StringMap> read = co_await attempt(api.get_queue_attributes(url.value(), {"VisibilityTimeout"}));
    if (read.ok()) co_return QueueFinding{found, label, url.value()};
    error = read.error();
  } else {
    error = url.error();
  }

  if (error->type == ErrorType::access_denied && url.ok()) {
    co_return QueueFinding{warning, label,
                           "sqs:GetQueueAttributes is denied, so it could not be looked at. Pipelines run without that "
                           "permission, but do not know the queue's settings."};
  }
  if (error->type == ErrorType::queue_not_found && placement.queue != nullptr && placement.queue->is_managed()) {
    co_return QueueFinding{warning, label, error->message + "; `millrace apply` creates it."};
  }
  if (error->type != ErrorType::access_denied && error->type != ErrorType::queue_not_found) throw Error(*error);
  co_return QueueFinding{failed, label, error->describe()};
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
  for (const engine::Placement& placement : placements) report.queues.push_back(co_await find_queue(*api, placement));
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
