#include "sqs/wire/fields.hpp"

#include <array>

#include <fmt/core.h>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "sqs/errors.hpp"

namespace millrace::sqs::wire {
namespace {

template <class Member>
struct Named {
  std::string_view name;
  Member SystemAttributes::* member;
};

constexpr std::array<Named<std::string>, 6> text_attributes{{
    {"SenderId", &SystemAttributes::sender_id},
    {"MessageGroupId", &SystemAttributes::group_id},
    {"MessageDeduplicationId", &SystemAttributes::dedup_id},
    {"SequenceNumber", &SystemAttributes::sequence_number},
    {"AWSTraceHeader", &SystemAttributes::trace_header},
    {"DeadLetterQueueSourceArn", &SystemAttributes::dead_letter_source_arn},
}};

constexpr std::array<Named<std::optional<WallTime>>, 2> time_attributes{{
    {"SentTimestamp", &SystemAttributes::sent_at},
    {"ApproximateFirstReceiveTimestamp", &SystemAttributes::first_received_at},
}};

constexpr std::string_view receive_count_name = "ApproximateReceiveCount";

}  // namespace

AttributeValue AttributeValue::from(const MessageAttribute& attribute) {
  if (attribute.is_binary()) return {.data_type = attribute.data_type, .binary_value = to_base64(attribute.value)};
  return {.data_type = attribute.data_type, .string_value = attribute.value};
}

MessageAttribute AttributeValue::decode() && {
  MessageAttribute attribute{std::move(data_type), std::move(string_value)};
  if (attribute.is_binary()) {
    std::optional<std::string> bytes = from_base64(binary_value);
    if (!bytes) throw malformed("The BinaryValue of a message attribute is not base64.");
    attribute.value = std::move(*bytes);
  }
  return attribute;
}

void describe(Fields& fields, AttributeValue& value) {
  fields.content("StringValue", value.string_value);
  fields.text("BinaryValue", value.binary_value);
  fields.text("DataType", value.data_type);
}

void for_each_attribute(const SystemAttributes& attributes,
                        const std::function<void(std::string_view, std::string_view)>& visit) {
  for (const auto& [name, member] : text_attributes) {
    if (!(attributes.*member).empty()) visit(name, attributes.*member);
  }
  for (const auto& [name, member] : time_attributes) {
    if (attributes.*member) visit(name, std::to_string((attributes.*member)->time_since_epoch().count()));
  }
  if (attributes.receive_count) visit(receive_count_name, std::to_string(*attributes.receive_count));
}

void set_attribute(SystemAttributes& attributes, std::string_view name, std::string_view text) {
  for (const auto& known : text_attributes) {
    if (name == known.name) attributes.*known.member = text;
  }
  for (const auto& known : time_attributes) {
    if (name != known.name) continue;
    if (const auto count = parse_number<std::int64_t>(text)) {
      attributes.*known.member = WallTime(std::chrono::milliseconds(*count));
    }
  }
  if (name == receive_count_name) attributes.receive_count = parse_number<int>(text);
}

Error malformed(std::string message) {
  return make_error("SerializationException", std::move(message));
}

void check_room(std::size_t size) {
  if (size >= max_items) throw malformed(fmt::format("A list or a map has more than {} items.", max_items));
}

}  // namespace millrace::sqs::wire
