#include "engine/pipeline.hpp"

#include "base/log.hpp"
#include "delivery/lease.hpp"
#include "engine/items.hpp"
#include "engine/probe.hpp"

namespace millrace::engine {

Pipeline::Pipeline(Host& host, QueueDirectory& queues, std::shared_ptr<const Definition> file,
                   const PipelineDefinition& definition)
    : host_(host),
      queues_(queues),
      file_(std::move(file)),
      definition_(definition),
      drain_begun_(host.loop),
      steps_(definition.steps, *this),
      default_error_steps_(definition.defaults.on_error.value_or(OnError{}).steps, *this) {}

Trigger& Pipeline::trigger() {
  if (!trigger_) trigger_ = definition_.make_trigger(*this);
  return *trigger_;
}

void Pipeline::set_paused(bool paused) {
  if (std::exchange(paused_, paused) != paused) trigger().set_paused(paused);
}

Task<> Pipeline::drain(Time deadline) {
  draining_ = true;
  drain_begun_.notify_all();
  return trigger().drain(deadline);
}

Task<> Pipeline::until_draining() {
  while (!draining_) co_await drain_begun_.wait();
}

Task<Ending> Pipeline::run(Source& source, Message message) {
  Run run{source, std::move(message)};
  try {
    Ending ending = co_await steps_.run(run);
    if (!ending.failure && (source.delete_on_success || !source.received.empty())) co_await delete_received(source);
    co_return std::move(ending);
  } catch (...) {
    co_return Ending::failed(to_error(std::current_exception()));
  }
}

Task<Ending> Pipeline::run_records(Source& source, std::vector<Value> records,
                                   const sqs::MessageAttributes& attributes) {
  const auto make = [&](std::size_t index) {
    Message message;
    message.set_body(std::move(records[index]));
    message.attributes = attributes;
    return message;
  };
  const Items items{.count = records.size(), .make = make};
  Ending ending = co_await run_items(loop(), steps_, source, items);
  if (!ending.failure) co_await delete_received(source);
  co_return std::move(ending);
}

Task<> Pipeline::delete_received(Source& source) {
  std::deque<Future<>> deletes;
  for (auto& [handle, holding] : source.received) {
    if (std::exchange(holding.delete_on_success, {}) && holding.lease->status() == delivery::Lease::Status::held) {
      deletes.push_back(holding.queue->delete_message(handle));
    }
  }
  if (std::exchange(source.delete_on_success, {})) {
    for (const std::string& handle : source.receipt_handles()) {
      deletes.push_back(source.holding(handle)->queue->delete_message(handle));
    }
  }
  for (Future<>& deleted : deletes) {
    const Result<void> result = co_await attempt(std::move(deleted));
    if (!result.ok())
      log::warn("{}: a message could not be deleted, and will come again: {}", name(), result.error().describe());
  }
}

Task<Ending> Pipeline::run_encoded(Source& source, Value text, const codec::Format& format,
                                   const sqs::MessageAttributes& attributes) {
  std::vector<Value> records;
  try {
    records = codec::decode(text, format);
  } catch (...) {
    co_return Ending::failed(to_error(std::current_exception()));
  }
  if (!codec::is_single_record(format.encoding)) co_return co_await run_records(source, std::move(records), attributes);
  Message message;
  message.set_body(std::move(records.front()), std::move(text));
  message.attributes = attributes;
  co_return co_await run(source, std::move(message));
}

void Pipeline::report(std::string_view message_id, const Ending& ending) {
  if (host_.probe != nullptr) host_.probe->ended(name(), message_id, ending);
  if (!ending.failure) {
    ++(ending.kind == Ending::Kind::dropped ? stats_.dropped : stats_.succeeded);
    return;
  }
  ++stats_.failed;
  const Failure& failure = *ending.failure;
  log::warn("{}: message {} failed{}{}: {}", name(), message_id, failure.step.empty() ? "" : " at ", failure.step,
            failure.error.describe());
  if (host_.on_failure) host_.on_failure(name(), message_id, failure);
}

void Pipeline::note_handled(const Source& source, const Failure& failure, OnError::Action action) const {
  // A dropped message leaves no other trace.
  if (action == OnError::Action::drop) {
    log::warn("{}: message {} dropped by `on_error` at {}: {}", name(), source.id(), failure.step,
              failure.error.describe());
  } else {
    log::debug("{}: message {}: `on_error` took over at {}: {}", name(), source.id(), failure.step,
               failure.error.describe());
  }
}

}  // namespace millrace::engine
