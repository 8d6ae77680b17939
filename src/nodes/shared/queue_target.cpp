#include "nodes/shared/queue_target.hpp"

#include "delivery/lease.hpp"

namespace millrace::nodes {

void ConnectionSettings::describe_connection(Fields& fields) {
  fields.add("connection", connection, "Where to find a queue that is not a key of `queues`.")
      .kind(FieldKind::connection)
      .defaults_to("`default`");
  fields.add("call_timeout", call_timeout, "How long one call to SQS may take.")
      .range(10ms, 10min)
      .defaults_to("the connection's");
}

std::optional<Placement> ConnectionSettings::use(std::optional<std::string> queue,
                                                 std::vector<std::string_view> actions, const Check& check) const {
  const std::string* known = connection.constant();
  if (known == nullptr) return check.loader.use_queue({std::move(actions)}, check);
  return check.loader.use_queue({std::move(actions), std::move(queue), *known}, check);
}

std::string ConnectionSettings::connection_name(const Call& call, const Definition& file) const {
  std::string name = call.get(connection);
  if (!name.empty() && name != Definition::default_connection && file.find_connection(name) == nullptr) {
    throw Error(ErrorType::invalid_request, "`connection` gave a name that is not in `connections`");
  }
  return name;
}

FieldBuilder QueueSettings::describe_queue(Fields& fields, std::string_view help) {
  return fields.add("queue", queue, help).kind(FieldKind::queue);
}

std::optional<Placement> QueueSettings::use_queue(std::vector<std::string_view> actions, const Check& check) const {
  if (!queue) return std::nullopt;
  const std::string* known = queue->constant();
  if (known != nullptr && known->empty()) {
    if (check.yaml.find("queue")->text.empty()) check.error("queue", "`queue` is empty; name a queue");
    return std::nullopt;
  }
  return use(known == nullptr ? std::nullopt : std::optional(*known), std::move(actions), check);
}

QueueTarget::QueueTarget(const QueueSettings& settings, Pipeline& pipeline) : settings_(settings), pipeline_(pipeline) {
  const std::string* queue = settings.queue ? settings.queue->constant() : nullptr;
  const std::string* connection = settings.connection.constant();
  const Duration* timeout = settings.call_timeout ? settings.call_timeout->constant() : nullptr;
  if (queue != nullptr && connection != nullptr && settings.call_timeout.has_value() == (timeout != nullptr)) {
    constant_ = find(*queue, *connection, timeout == nullptr ? std::nullopt : std::optional(*timeout));
  }
}

std::shared_ptr<const Target> QueueTarget::find(const std::string& queue, const std::string& connection,
                                                std::optional<Duration> timeout) const {
  const std::optional<Placement> embedded = pipeline_.queues().embedded_queue_at(queue, pipeline_.file());
  const Placement placement = embedded ? *embedded : pipeline_.file().place(queue, connection);
  return std::make_shared<Target>(Target{placement, pipeline_.queues().queue(placement, timeout)});
}

std::shared_ptr<const Target> QueueTarget::get(const Call& call) const {
  if (constant_) return constant_;
  if (!settings_.queue) {
    throw Error(ErrorType::invalid_request, "the receipt handle was not received by this run, so its queue is unknown",
                "Set `queue`.");
  }
  return find(call.get(*settings_.queue), settings_.connection_name(call, pipeline_.file()),
              call.get(settings_.call_timeout));
}

std::shared_ptr<delivery::Queue> QueueTarget::settle(const Call& call, const std::string& receipt_handle,
                                                     std::optional<Seconds> hidden_for) const {
  const std::optional<Holding> holding = call.run.source.holding(receipt_handle);
  if (!holding) return get(call)->queue;
  if (!settings_.call_timeout) return holding->queue;
  // Another client makes the call, so the one that renews the lease must be told.
  holding->queue->leases().end(receipt_handle, hidden_for);
  return pipeline_.queues().queue(holding->placement, call.get(settings_.call_timeout));
}

void check_handle_source(const QueueSettings& settings, bool has_handle, std::string_view action, const Check& check) {
  Loader::PipelineState& pipeline = check.loader.pipeline;
  if (!has_handle && pipeline.trigger && !pipeline.trigger->from_queue) {
    check.error(
        "receipt_handle",
        "this pipeline's trigger gives no receipt handle; set `receipt_handle`, as in \"{{ item.receiptHandle }}\"");
  }
  if (!has_handle && pipeline.trigger && pipeline.trigger->batches && check.loader.is_inside("for_each")) {
    check.error("receipt_handle",
                "with no `receipt_handle` each item would act on the whole batch; set it, as in "
                "\"{{ meta.messages[index].receiptHandle }}\"");
  }
  if (settings.queue) {
    settings.use_queue({action}, check);
    return;
  }
  for (QueueUse& use : pipeline.queue_uses) {
    if (use.actions.front() == "sqs:ReceiveMessage") use.actions.push_back(action);
  }
}

std::vector<std::string> chosen_handles(const Call& call, const std::optional<Dynamic<std::string>>& receipt_handle) {
  return receipt_handle ? std::vector{call.get(*receipt_handle)} : call.run.source.receipt_handles();
}

Task<> discreetly(Future<> settled) {
  try {
    co_await settled;
  } catch (Error& error) {
    if (error.type == ErrorType::invalid_receipt_handle) error.message = "the receipt handle is wrong, or has expired";
    throw;
  }
}

}  // namespace millrace::nodes
