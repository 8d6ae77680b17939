#include "broker/actions/batch.hpp"
#include "broker/parts.hpp"
#include "sqs/validation.hpp"

namespace millrace::broker {
namespace {

Error stale_handle(std::string_view handle, std::string_view reason) {
  Error error = sqs::invalid_parameter(handle, "ReceiptHandle", reason);
  return {ErrorType::invalid_receipt_handle, std::move(error.message), {}, std::move(error.aws_code)};
}

/// Null if the message is gone. On a standard queue any handle of a message will do; on a FIFO queue only that of the
/// delivery in flight.
Result<Message*> message_for(HostedQueue& queue, std::string_view handle) {
  if (handle.empty()) return sqs::missing_parameter("ReceiptHandle");
  const std::optional<Receipt> receipt = decode_handle(queue.definition.id, handle);
  if (!receipt) {
    return sqs::make_error("ReceiptHandleIsInvalid",
                           fmt::format("The input receipt handle \"{}\" is not a valid receipt handle.", handle));
  }
  Message* message = queue.messages.find(receipt->position);
  if (message != nullptr && queue.settings().fifo && !receipt->is_current(*message)) {
    return stale_handle(handle, "The receipt handle has expired.");
  }
  return message;
}

Result<void> delete_entry(HostedQueue& queue, const std::string& handle, WallTime now) {
  Result<Message*> found = message_for(queue, handle);
  if (!found.ok()) return found.error();
  if (Message* message = found.value()) {
    queue.messages.remove(*message, now);
    ++queue.stats.deleted;
  }
  return {};
}

template <sqs::Wording Words>
Result<void> retime_entry(HostedQueue& queue, const sqs::VisibilityChange& change, WallTime now) {
  const Seconds timeout(change.timeout_seconds);
  const auto refuse = [&](std::string_view reason) {
    return sqs::invalid_parameter(std::to_string(timeout.count()), "VisibilityTimeout", reason);
  };
  if (timeout < 0s || timeout > sqs::max_visibility_timeout) return refuse("Must be between 0 and 43200.");
  Result<Message*> found = message_for(queue, change.receipt_handle);
  if (!found.ok()) return found.error();
  Message* message = found.value();
  if (message == nullptr) {
    const std::string reason = "Message does not exist or is not available for visibility timeout change";
    return Words == sqs::Wording::aws_batch ? sqs::make_error("ReceiptHandleIsInvalid", reason)
                                            : stale_handle(change.receipt_handle, reason + ".");
  }
  if (timeout > 0s && now + timeout > message->received_at + sqs::max_visibility_timeout) {
    return refuse("Total VisibilityTimeout for the message is beyond the limit [43200 seconds]");
  }
  message->retimed = true;
  queue.messages.hide(*message, now, now + timeout);
  return {};
}

template <class Entry>
Task<sqs::EntryOutcomes> apply_entries(const Registry& queues, std::string_view queue_url, std::string_view action,
                                       std::span<const Entry> entries,
                                       Result<void> (*apply)(HostedQueue&, const Entry&, WallTime),
                                       Journal::Durability durability) {
  HostedQueue& queue = queues.at(queue_url);
  check_entry_count(entries.size(), action);
  const WallTime now = queue.catch_up();
  sqs::EntryOutcomes outcomes(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Result<void> result = apply(queue, entries[i], now);
    if (!result.ok()) outcomes[i] = sqs::EntryFailure{.error = result.error()};
  }
  queue.settle();
  co_await queues.journal().commit(durability);
  co_return outcomes;
}

Task<> only_entry(Task<sqs::EntryOutcomes> batch) {
  const sqs::EntryOutcomes outcomes = co_await batch;
  if (outcomes.front()) throw Error(outcomes.front()->error);
}

}  // namespace

Task<sqs::EntryOutcomes> Broker::delete_messages(std::string_view queue_url, std::span<const std::string> handles) {
  return apply_entries(parts_->queues, queue_url, "DeleteMessageBatch", handles, delete_entry,
                       Journal::Durability::synced);
}

Task<sqs::EntryOutcomes> Broker::change_visibility(std::string_view queue_url,
                                                   std::span<const sqs::VisibilityChange> changes) {
  return apply_entries(parts_->queues, queue_url, "ChangeMessageVisibilityBatch", changes,
                       retime_entry<sqs::Wording::aws_batch>, Journal::Durability::written);
}

Task<> Broker::delete_message(std::string_view queue_url, const std::string& handle) {
  return only_entry(delete_messages(queue_url, {&handle, 1}));
}

Task<> Broker::change_message_visibility(std::string_view queue_url, const sqs::VisibilityChange& change) {
  return only_entry(apply_entries(parts_->queues, queue_url, "ChangeMessageVisibility", std::span(&change, 1),
                                  retime_entry<sqs::Wording::aws>, Journal::Durability::written));
}

}  // namespace millrace::broker
