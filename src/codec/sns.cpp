#include "codec/sns.hpp"

#include "base/digest.hpp"
#include "base/error.hpp"
#include "codec/json_fields.hpp"

namespace millrace::codec {
namespace {

sqs::MessageAttribute attribute_of(const JsonFields& fields) {
  sqs::MessageAttribute attribute{fields.text("Type"), std::string(fields.value("Value").bytes())};
  if (!attribute.is_binary()) return attribute;
  std::optional<std::string> bytes = from_base64(attribute.value);
  if (!bytes) {
    throw Error(ErrorType::decode, "a binary attribute in the SNS envelope is not base64",
                "Check what sends to this queue: SNS does not write such envelopes.");
  }
  attribute.value = std::move(*bytes);
  return attribute;
}

}  // namespace

SnsNotification unwrap_sns(const Value& body) {
  const JsonFields envelope = JsonFields::parse(body);
  if (envelope.text("Type") == "SubscriptionConfirmation") {
    throw Error(ErrorType::decode, "the message asks to confirm an SNS subscription",
                "Read it with `millrace queue receive`, open its SubscribeURL if you expect it, and delete it.");
  }
  SnsNotification notification{.message = envelope.value("Message"),
                               .message_id = envelope.text("MessageId"),
                               .topic_arn = envelope.text("TopicArn"),
                               .timestamp = envelope.text("Timestamp"),
                               .subject = envelope.text("Subject"),
                               .sequence_number = envelope.text("SequenceNumber")};
  if (envelope.text("Type") != "Notification" || !notification.message.is_string()) {
    throw Error(ErrorType::decode, "the body is not an SNS notification",
                "If the subscription has raw message delivery, there is no envelope: remove `unwrap: sns`.");
  }
  for (const auto& [name, attribute] : envelope.value("MessageAttributes").members()) {
    notification.attributes[name] = attribute_of(JsonFields(attribute));
  }
  return notification;
}

}  // namespace millrace::codec
