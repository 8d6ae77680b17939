#include <algorithm>

#include <fmt/core.h>

#include "admin/provisioning/plan.hpp"
#include "engine/provisioning.hpp"

namespace millrace::admin {
namespace {

/// AWS asks for a second between creating a queue and using it.
constexpr Duration time_to_settle = 1s;
constexpr int most_waits_to_settle = 5;

Task<sqs::StringMap> attributes_to_set(const engine::Definition& file, const QueueChange& change) {
  const engine::QueueDefinition& queue = *change.queue;
  const auto is_changed = [&](std::string_view name) { return std::ranges::count(change.attributes, name) > 0; };
  std::string target;
  if (is_changed("RedrivePolicy")) target = co_await engine::dead_letter_arn(*change.api, queue, file);
  sqs::StringMap attributes = queue.attributes(target);
  std::erase_if(attributes, [&](const auto& attribute) { return !is_changed(attribute.first); });
  // Taking the key away would otherwise leave the queue with no encryption at all.
  if (is_changed("KmsMasterKeyId") && queue.kms_key.empty()) attributes["SqsManagedSseEnabled"] = "true";
  co_return attributes;
}

Task<> carry_out(const engine::Definition& file, const QueueChange& change) {
  sqs::Api& api = *change.api;
  sqs::StringMap attributes = co_await attributes_to_set(file, change);
  if (change.action == QueueChange::Action::create) {
    if (change.queue->fifo) attributes["FifoQueue"] = "true";
    const sqs::CreateQueueRequest request{change.queue->name, std::move(attributes), change.tags_to_set};
    co_await api.create_queue(request);
    co_return;
  }
  if (!attributes.empty()) co_await api.set_queue_attributes(change.url, std::move(attributes));
  if (!change.tags_to_remove.empty()) co_await api.untag_queue(change.url, change.tags_to_remove);
  if (!change.tags_to_set.empty()) co_await api.tag_queue(change.url, change.tags_to_set);
}

bool may_be_too_early(const Error& error, const QueueChange& change, const Plan& plan) {
  const auto creates_its_target = [&](const QueueChange& other) {
    return other.action == QueueChange::Action::create && other.queue->key == change.queue->dead_letter->queue;
  };
  return (error.type == ErrorType::queue_not_found || error.type == ErrorType::invalid_request) &&
         change.queue->dead_letter && std::ranges::any_of(plan.changes, creates_its_target);
}

}  // namespace

Task<> apply_plan(Loop& loop, const engine::Definition& file, const Plan& plan,
                  std::function<void(const QueueChange&)> on_done) {
  if (plan.count(QueueChange::Action::refuse) > 0) {
    throw Error(ErrorType::queue_conflict, "nothing was changed, because part of the plan is refused",
                "Follow what the plan says of that queue.");
  }
  for (const QueueChange& change : plan.changes) {
    for (int waits = 0;; ++waits) {
      const Result<void> result = co_await attempt(carry_out(file, change));
      if (result.ok()) break;
      Error error = result.error();
      if (waits == most_waits_to_settle || !may_be_too_early(error, change, plan)) {
        error.message =
            fmt::format("the queue {} could not be {}: {}", change.queue->name,
                        change.action == QueueChange::Action::create ? "created" : "updated", error.message);
        throw Error(std::move(error));
      }
      co_await Sleep(loop, time_to_settle);
    }
    if (on_done) on_done(change);
  }
}

}  // namespace millrace::admin
