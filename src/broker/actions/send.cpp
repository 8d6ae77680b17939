#include "base/digest.hpp"
#include "base/md5_batch.hpp"
#include "broker/actions/batch.hpp"
#include "broker/parts.hpp"
#include "broker/presentation.hpp"
#include "sqs/validation.hpp"

namespace millrace::broker {
namespace {

sqs::SendRules send_rules(const HostedQueue& queue, sqs::Wording wording) {
  const Settings& settings = queue.settings();
  return {settings.fifo, settings.content_dedup, settings.max_message_bytes, wording};
}

std::string_view trace_header_of(const sqs::OutgoingMessage& message) {
  return message.system_attributes.empty() ? std::string_view() : message.system_attributes.begin()->second.value;
}

/// No less than the size of its Content.
std::size_t stored_size(const sqs::OutgoingMessage& message) {
  const std::size_t dedup_id = message.dedup_id ? message.dedup_id->size() : message.group_id ? 64 : 0;
  return sqs::message_size(message.body, message.attributes) + 12 * message.attributes.size() +
         trace_header_of(message).size() + dedup_id + 64;
}

/// Gives the earlier send that this one repeats. If there is none, it notes this one, and gives that.
DedupWindow::Entry deduplicate(HostedQueue& queue, std::string_view group, const Content& content, WallTime now) {
  const auto key_for = [&](bool by_group) { return DedupWindow::key_of(by_group ? group : "", content.dedup_id); };
  const WallTime rescoped = queue.definition.rescoped_at + rescoping_time;
  const bool by_group = queue.settings().dedup_by_group == (now >= rescoped);
  const DedupWindow::Key key = key_for(by_group);
  const DedupWindow::Entry* first = queue.dedup.find(key, now);
  if (first == nullptr && now < rescoped + sqs::dedup_window) first = queue.dedup.find(key_for(!by_group), now);
  if (first != nullptr) return *first;
  const DedupWindow::Entry entry{key, content.id, queue.messages.next_position(), now + sqs::dedup_window};
  queue.dedup.add(entry);
  return entry;
}

/// The message is valid, and its room has been claimed.
sqs::SendReceipt enqueue(HostedQueue& queue, const sqs::OutgoingMessage& message, std::string_view digest,
                         const Uuid& id, WallTime now) {
  const Settings& settings = queue.settings();
  const std::string attributes = encode_attributes(message.attributes);
  const std::string content_id = settings.fifo && !message.dedup_id ? to_hex(sha256(message.body)) : std::string();
  const std::string_view group = message.group_id ? *message.group_id : std::string_view();
  const Content content{.id = id,
                        .sent_at = now,
                        .md5_of_body = digest,
                        .body = message.body,
                        .attributes = attributes,
                        .dedup_id = message.dedup_id ? *message.dedup_id : content_id,
                        .trace_header = trace_header_of(message)};

  DedupWindow::Entry first{.message_id = id, .position = queue.messages.next_position()};
  if (settings.fifo) first = deduplicate(queue, group, content, now);
  if (first.position == queue.messages.next_position()) {
    const Seconds delay = message.delay_seconds && !settings.fifo ? Seconds(*message.delay_seconds) : settings.delay;
    queue.messages.add({.retained_from = now, .visible_at = now + delay}, group, content);
    ++queue.stats.sent;
  }
  // The digests are of what was just sent, even for a repeat, since clients check them.
  return {.message_id = format_uuid(first.message_id),
          .md5_of_body = to_hex(digest),
          .md5_of_attributes = sqs::md5_of_attributes(message.attributes),
          .md5_of_system_attributes = sqs::md5_of_attributes(message.system_attributes),
          .sequence_number = settings.fifo ? sequence_number_of(first.position) : std::string()};
}

std::vector<sqs::SendOutcome> enqueue_all(HostedQueue& queue, std::span<const sqs::OutgoingMessage> batch,
                                          const sqs::SendRules& rules, Random& random) {
  std::vector<sqs::SendOutcome> outcomes(batch.size());
  std::size_t count = 0;
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (std::optional<Error> error = sqs::check_message(batch[i], rules)) {
      outcomes[i].failure = sqs::EntryFailure{.error = std::move(*error)};
    } else {
      ++count;
      bytes += stored_size(batch[i]);
    }
  }
  if (count == 0) return outcomes;

  const std::vector<Md5> digests = md5_of_bodies(batch);
  const WallTime now = queue.catch_up();
  queue.begin_arrival(count, bytes);
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (!outcomes[i].failure) outcomes[i].receipt = enqueue(queue, batch[i], bytes_of(digests[i]), random.uuid(), now);
  }
  queue.end_arrival();
  return outcomes;
}

void check_send_batch(std::span<const sqs::OutgoingMessage> batch, const sqs::SendRules& rules) {
  check_entry_count(batch.size(), "SendMessageBatch");
  std::size_t bytes = 0;
  for (const sqs::OutgoingMessage& message : batch) bytes += sqs::message_size(message.body, message.attributes);
  if (bytes > sqs::max_batch_bytes) {
    throw sqs::make_error("BatchRequestTooLong",
                          fmt::format("Batch requests cannot be longer than {} bytes. You have sent {} bytes.",
                                      sqs::max_batch_bytes, bytes));
  }
  for (const sqs::OutgoingMessage& message : batch) {
    if (const std::optional<Error> error = sqs::check_fifo_ids_present(message, rules)) throw Error(*error);
  }
}

}  // namespace

Task<std::vector<sqs::SendOutcome>> Broker::send(std::string_view queue_url,
                                                 std::span<const sqs::OutgoingMessage> batch) {
  Registry& queues = parts_->queues;
  HostedQueue& queue = queues.at(queue_url);
  const sqs::SendRules rules = send_rules(queue, sqs::Wording::aws_batch);
  check_send_batch(batch, rules);
  std::vector<sqs::SendOutcome> outcomes = enqueue_all(queue, batch, rules, queues.loop().random());
  co_await queues.synced();
  co_return outcomes;
}

Task<sqs::SendReceipt> Broker::send_message(std::string_view queue_url, const sqs::OutgoingMessage& message) {
  Registry& queues = parts_->queues;
  HostedQueue& queue = queues.at(queue_url);
  std::vector<sqs::SendOutcome> outcomes =
      enqueue_all(queue, {&message, 1}, send_rules(queue, sqs::Wording::aws), queues.loop().random());
  if (outcomes.front().failure) throw Error(outcomes.front().failure->error);
  co_await queues.synced();
  co_return std::move(outcomes.front().receipt);
}

Task<std::vector<sqs::SendOutcome>> Broker::send_many(std::string_view queue_url,
                                                      std::span<const sqs::OutgoingMessage> messages) {
  Registry& queues = parts_->queues;
  HostedQueue& queue = queues.at(queue_url);
  const sqs::SendRules rules = send_rules(queue, sqs::Wording::discreet);
  std::vector<sqs::SendOutcome> outcomes;
  // A batch at a time, since each stays in one block.
  while (outcomes.size() < messages.size()) {
    const std::size_t count = std::min(messages.size() - outcomes.size(), sqs::max_batch_entries);
    std::ranges::move(enqueue_all(queue, messages.subspan(outcomes.size(), count), rules, queues.loop().random()),
                      std::back_inserter(outcomes));
  }
  co_await queues.synced();
  co_return outcomes;
}

}  // namespace millrace::broker
