#include "broker/transfer.hpp"

#include "sqs/errors.hpp"

namespace millrace::broker {
namespace {

std::size_t transfer(HostedQueue& source, Message& message, HostedQueue& target, const Progress& progress,
                     const Content& content, WallTime now) {
  const std::size_t bytes = content.encoded_size();
  target.begin_arrival(1, bytes);
  target.messages.add(progress, message.group->name, content);
  source.messages.remove(message, now);
  target.end_arrival();
  return bytes;
}

}  // namespace

std::size_t dead_letter(const Registry& queues, HostedQueue& source, Message& message, HostedQueue& target,
                        WallTime now) {
  HeldContent content = source.content_of(message);
  const std::string source_arn = queues.arn_of(source);
  const std::string message_id = format_uuid(content.id);
  content.dead_letter_source_arn = source_arn;
  const bool fifo = target.settings().fifo;
  if (fifo) content.dedup_id = message_id;
  const Progress progress{.retained_from = fifo ? now : message.retained_from,
                          .visible_at = now,
                          .first_received_at = message.first_received_at,
                          .receive_count = message.receive_count};
  const std::size_t bytes = transfer(source, message, target, progress, content, now);
  ++source.stats.dead_lettered;
  return bytes;
}

std::size_t redrive(const Registry& queues, HostedQueue& source, Message& message, std::string_view destination_arn,
                    WallTime now) {
  HeldContent content = source.content_of(message);
  if (destination_arn.empty()) destination_arn = content.dead_letter_source_arn;
  if (destination_arn.empty()) {
    throw Error(ErrorType::invalid_request, "a message was sent straight to this queue, so it has no source",
                "Name a destination.", "CouldNotDetermineMessageSource");
  }
  HostedQueue* target = queues.with_arn(destination_arn);
  if (target == nullptr) throw no_such_queue();
  content.id = queues.loop().random().uuid();
  content.sent_at = now;
  content.dead_letter_source_arn = {};
  // It passes the dedup window by: to be taken for a repeat of its own first send would be to lose it.
  const Progress progress{.retained_from = now, .visible_at = now + target->settings().delay};
  return transfer(source, message, *target, progress, content, now);
}

void require_same_type(const HostedQueue& source, const HostedQueue& destination) {
  if (source.settings().fifo == destination.settings().fifo) return;
  throw sqs::make_error("InvalidParameterValue", "The source and destination queues must be of the same type.");
}

}  // namespace millrace::broker
