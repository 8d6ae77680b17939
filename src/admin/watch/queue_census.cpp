#include "admin/watch/queue_census.hpp"

#include "admin/triage/scan.hpp"
#include "broker/broker.hpp"
#include "codec/json_fields.hpp"
#include "engine/deployment.hpp"

namespace millrace::admin {
namespace {

Task<broker::QueueSummary> ask_for_summary(engine::QueueDirectory& queues, engine::Placement placement) {
  const std::shared_ptr<delivery::Queue> queue = queues.queue(placement);
  const std::string url = co_await queue->url();
  sqs::StringMap attributes = co_await queue->api().get_queue_attributes(url, {"All"});
  const std::string target =
      codec::JsonFields::parse(Value::string(attributes["RedrivePolicy"])).text("deadLetterTargetArn");
  co_return broker::QueueSummary{.name = placement.name,
                                 .url = url,
                                 .depth = depth_in(attributes),
                                 .dead_letter_queue = target.substr(target.rfind(':') + 1)};
}

}  // namespace

Task<std::vector<QueueCount>> QueueCensus::take() {
  Loop& loop = subject_.loop;
  if (subject_.deployment != nullptr && subject_.deployment->runtime().file()) ask_where_stale();
  if (calls_.size() > 0 && loop.now() < wait_until_) {
    const auto late = [] { return Error(ErrorType::timeout, "some queues are slow to answer"); };
    co_await attempt(with_timeout(loop, wait_until_ - loop.now(), calls_.join(), late));
  }

  std::vector<QueueCount> counts;
  if (broker::Broker* embedded = subject_.broker()) {
    for (broker::QueueSummary& summary : embedded->summaries()) counts.push_back({.summary = std::move(summary)});
  }
  for (const auto& [key, remote] : remotes_) counts.push_back(remote->count);
  co_return counts;
}

void QueueCensus::expire(const std::string& connection, const std::string& name) {
  if (const auto found = remotes_.find({connection, name}); found != remotes_.end()) found->second->fresh_until = {};
}

void QueueCensus::ask_where_stale() {
  engine::Runtime& runtime = subject_.deployment->runtime();
  if (file_ != runtime.file()) follow(runtime.file());
  const Time now = subject_.loop.now();
  for (const auto& [key, remote] : remotes_) {
    if (remote->asking || now < remote->fresh_until) continue;
    remote->asking = true;
    remote->fresh_until = now + lifetime;
    wait_until_ = now + longest_wait;
    calls_.spawn(ask(remote, ask_for_summary(runtime.queues(), remote->placement)));
  }
}

void QueueCensus::follow(std::shared_ptr<const engine::Definition> file) {
  file_ = std::move(file);
  remotes_.clear();
  for (const engine::Placement& placement : file_->placements()) {
    if (placement.is_embedded()) continue;
    const QueueCount unknown{.connection = placement.connection->name,
                             .summary = {.name = placement.name},
                             .error = Error(ErrorType::timeout, "it has not answered yet", "Look again in a moment.")};
    remotes_.emplace(std::pair(unknown.connection, placement.name),
                     std::make_shared<Remote>(Remote{unknown, placement, file_}));
  }
}

Task<> QueueCensus::ask(std::shared_ptr<Remote> remote, Task<broker::QueueSummary> call) {
  const Semaphore::Permit permit = co_await at_once_.acquire();
  Result<broker::QueueSummary> answer = co_await attempt(std::move(call));
  remote->asking = false;
  QueueCount& count = remote->count;
  count.summary = answer.ok() ? answer.value() : broker::QueueSummary{.name = count.summary.name};
  count.error = answer.ok() ? std::nullopt : std::optional(answer.error());
}

}  // namespace millrace::admin
