#include "admin/provisioning/plan.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "admin/provisioning/differences.hpp"
#include "admin/provisioning/predecessors.hpp"
#include "engine/provisioning.hpp"

namespace millrace::admin {
namespace {

std::vector<std::string> reasons_to_refuse(const engine::QueueDefinition& queue, const std::string& earlier) {
  const bool changes_type = earlier.ends_with(".fifo") != queue.fifo;
  return {fmt::format("`{}` is the queue {}, and SQS cannot change a queue's {}.", queue.key, earlier,
                      changes_type ? "type" : "name"),
          fmt::format("To move over, keep the old queue in the file with its settings, as `{}-old: {{name: {}}}`, and "
                      "apply. Switch its senders, empty it (`millrace queue dump` and `load`), and delete it yourself.",
                      queue.key, earlier),
          fmt::format("If {} belongs to another file or environment, run `millrace apply --new`.", earlier)};
}

/// Nothing if the queue does not exist.
Task<std::optional<QueueState>> read_state(QueueChange& change) {
  Result<std::string> url = co_await attempt(change.api->get_queue_url(change.queue->name));
  if (!url.ok() && url.error().type == ErrorType::queue_not_found) co_return std::nullopt;
  change.url = url.value();
  QueueState state;
  state.attributes = co_await change.api->get_queue_attributes(change.url, {"All"});
  state.tags = co_await change.api->list_queue_tags(change.url);
  co_return state;
}

Task<> plan_connection(Loop& loop, const engine::Definition& file, const engine::ConnectionDefinition& connection,
                       const Connect& connect, PlanOptions options, Plan& plan) {
  std::vector<const engine::QueueDefinition*> queues = engine::in_creation_order(file);
  std::erase_if(queues, [&](const engine::QueueDefinition* queue) {
    return !queue->is_managed() || file.place(*queue).connection != &connection;
  });
  if (queues.empty()) co_return;

  const std::shared_ptr<sqs::Api> api = connect(connection);
  Predecessors predecessors(loop, *api, queues_on(file, connection));
  for (const engine::QueueDefinition* queue : queues) {
    QueueChange change{.queue = queue, .connection = connection.name, .endpoint = endpoint_of(*api, ""), .api = api};
    const std::optional<QueueState> current = co_await read_state(change);
    std::optional<std::string> earlier;
    if (!current && !options.all_new) earlier = co_await predecessors.of(*queue);
    if (earlier) {
      change.action = QueueChange::Action::refuse;
      change.details = reasons_to_refuse(*queue, *earlier);
    } else {
      change.action = current ? QueueChange::Action::update : QueueChange::Action::create;
      find_differences(change, file, current);
    }
    if (change.details.empty()) {
      ++plan.unchanged;
    } else {
      plan.changes.push_back(std::move(change));
    }
  }
  if (!predecessors.blind_spot().empty()) {
    plan.notes.push_back(fmt::format("on connection {}, {}, so a queue that was renamed may look new", connection.name,
                                     predecessors.blind_spot()));
  }
}

}  // namespace

std::size_t Plan::count(QueueChange::Action action) const {
  return static_cast<std::size_t>(std::ranges::count(changes, action, &QueueChange::action));
}

bool Plan::needs_agreement() const {
  return std::ranges::any_of(changes, [](const QueueChange& change) { return !change.warning.empty(); });
}

Task<Plan> make_plan(Loop& loop, const engine::Definition& file, Connect connect, PlanOptions options) {
  Plan plan;
  for (const engine::ConnectionDefinition* connection : connections_of(file)) {
    co_await plan_connection(loop, file, *connection, connect, options, plan);
  }
  co_return plan;
}

}  // namespace millrace::admin
