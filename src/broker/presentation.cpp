#include "broker/presentation.hpp"

#include <algorithm>

#include "base/digest.hpp"

namespace millrace::broker {

std::string sequence_number_of(Position position) {
  return std::to_string(10'000'000'000'000'000'000U + position);
}

Presenter::Presenter(std::span<const std::string> attribute_names, std::span<const std::string> system_attribute_names,
                     std::string_view sender_id, bool fifo)
    : attribute_names_(attribute_names),
      system_attribute_names_(system_attribute_names),
      all_system_(std::ranges::contains(system_attribute_names, "All")),
      sender_id_(sender_id),
      fifo_(fifo) {}

sqs::ReceivedMessage Presenter::present(const Message& message, const Content& content) const {
  sqs::ReceivedMessage shown{.message_id = format_uuid(content.id),
                             .body = std::string(content.body),
                             .md5_of_body = to_hex(content.md5_of_body),
                             .system = system_attributes(message, content)};
  if (!attribute_names_.empty()) {
    shown.attributes = decode_attributes(content.attributes);
    std::erase_if(shown.attributes, [this](const auto& attribute) { return !wants_attribute(attribute.first); });
    shown.md5_of_attributes = sqs::md5_of_attributes(shown.attributes);
  }
  return shown;
}

bool Presenter::wants_attribute(std::string_view name) const {
  return std::ranges::any_of(attribute_names_, [name](std::string_view wanted) {
    if (wanted.ends_with(".*")) return name.starts_with(wanted.substr(0, wanted.size() - 2));
    return wanted == name || wanted == "All" || wanted == "*";
  });
}

bool Presenter::wants_system(std::string_view name) const {
  return all_system_ || std::ranges::contains(system_attribute_names_, name);
}

sqs::SystemAttributes Presenter::system_attributes(const Message& message, const Content& content) const {
  sqs::SystemAttributes system;
  if (wants_system("SenderId")) system.sender_id = sender_id_;
  if (wants_system("SentTimestamp")) system.sent_at = content.sent_at;
  if (wants_system("ApproximateFirstReceiveTimestamp") && message.first_received_at != not_yet) {
    system.first_received_at = message.first_received_at;
  }
  if (wants_system("ApproximateReceiveCount")) system.receive_count = static_cast<int>(message.receive_count);
  if (wants_system("MessageGroupId")) system.group_id = message.group->name;
  if (wants_system("MessageDeduplicationId")) system.dedup_id = content.dedup_id;
  if (wants_system("SequenceNumber") && fifo_) system.sequence_number = sequence_number_of(message.position);
  if (wants_system("AWSTraceHeader")) system.trace_header = content.trace_header;
  if (wants_system("DeadLetterQueueSourceArn")) system.dead_letter_source_arn = content.dead_letter_source_arn;
  return system;
}

}  // namespace millrace::broker
