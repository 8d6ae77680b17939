#include "sqs/wire/shapes.hpp"

#include "sqs/limits.hpp"

namespace millrace::sqs::wire {
namespace {

constexpr Names attributes_names{"Attributes", "Attribute"};
constexpr Names attribute_names_names{"AttributeNames", "AttributeName"};
constexpr Names message_attributes_names{"MessageAttributes", "MessageAttribute"};

/// Adds the item when a reader first asks for it.
template <class Item>
Item& item_at(std::vector<Item>& items, std::size_t index) {
  if (index < items.size()) return items[index];
  items.reserve(max_batch_entries);
  return items.emplace_back();
}

void describe(Fields& fields, SucceededEntry& shape) {
  fields.text("Id", shape.id);
  describe(fields, shape.receipt);
}

void describe(Fields& fields, FailedEntry& shape) {
  fields.text("Id", shape.id);
  fields.flag("SenderFault", shape.sender_fault);
  fields.text("Code", shape.code);
  fields.text("Message", shape.message);
}

template <class Item>
void describe_list(Fields& fields, const Names& names, std::vector<Item>& items) {
  fields.list(names, items.size(), [&](Fields& item, std::size_t index) { describe(item, item_at(items, index)); });
}

template <class Entry>
void describe_single(Fields& fields, Single<Entry>& shape) {
  fields.text("QueueUrl", shape.queue_url);
  describe(fields, shape.entry);
}

template <class Entry>
void describe_batch(Fields& fields, std::string_view item_name, Batch<Entry>& shape) {
  fields.text("QueueUrl", shape.queue_url);
  fields.list({"Entries", item_name}, shape.entries.size(), [&](Fields& item, std::size_t index) {
    item.text("Id", item_at(shape.ids, index));
    describe(item, item_at(shape.entries, index));
  });
}

}  // namespace

void describe(Fields& /*fields*/, Nothing& /*shape*/) {}

void describe(Fields& fields, QueueUrl& shape) {
  fields.text("QueueUrl", shape.queue_url);
}

void describe(Fields& fields, CreateQueueRequest& shape) {
  fields.text("QueueName", shape.name);
  fields.map(attributes_names, shape.attributes);
  fields.map({"tags", "Tag", "Key"}, shape.tags);
}

void describe(Fields& fields, GetQueueUrl& shape) {
  fields.text("QueueName", shape.name);
  fields.text("QueueOwnerAWSAccountId", shape.owner);
}

void describe(Fields& fields, ListQueuesRequest& shape) {
  fields.text("QueueNamePrefix", shape.prefix);
  fields.number("MaxResults", shape.max_results);
  fields.text("NextToken", shape.next_token);
}

void describe(Fields& fields, QueuePage& shape) {
  fields.texts({"QueueUrls", "QueueUrl"}, shape.queue_urls);
  fields.text("NextToken", shape.next_token);
}

void describe(Fields& fields, GetQueueAttributes& shape) {
  fields.text("QueueUrl", shape.queue_url);
  fields.texts(attribute_names_names, shape.names);
}

void describe(Fields& fields, QueueAttributes& shape) {
  fields.text("QueueUrl", shape.queue_url);
  fields.map(attributes_names, shape.attributes);
}

void describe(Fields& fields, QueueTags& shape) {
  fields.text("QueueUrl", shape.queue_url);
  fields.map({"Tags", "Tag", "Key"}, shape.tags);
}

void describe(Fields& fields, UntagQueue& shape) {
  fields.text("QueueUrl", shape.queue_url);
  fields.texts({"TagKeys", "TagKey"}, shape.keys);
}

void describe(Fields& fields, Permission& shape) {
  fields.text("QueueUrl", shape.queue_url);
  fields.text("Label", shape.label);
  fields.texts({"AWSAccountIds", "AWSAccountId"}, shape.accounts);
  fields.texts({"Actions", "ActionName"}, shape.actions);
}

void describe(Fields& fields, ListDeadLetterSources& shape) {
  fields.text("QueueUrl", shape.queue_url);
  fields.number("MaxResults", shape.max_results);
  fields.text("NextToken", shape.next_token);
}

void describe(Fields& fields, DeadLetterSources& shape) {
  fields.texts({"queueUrls", "QueueUrl"}, shape.page.queue_urls);
  fields.text("NextToken", shape.page.next_token);
}

void describe(Fields& fields, MoveTask& shape) {
  fields.text("TaskHandle", shape.task_handle);
  fields.text("Status", shape.status);
  fields.text("SourceArn", shape.source_arn);
  fields.text("DestinationArn", shape.destination_arn);
  fields.number("MaxNumberOfMessagesPerSecond", shape.max_per_second);
  fields.number("ApproximateNumberOfMessagesMoved", shape.moved);
  fields.number("ApproximateNumberOfMessagesToMove", shape.to_move);
  fields.text("FailureReason", shape.failure_reason);
  fields.number("StartedTimestamp", shape.started_at);
}

void describe(Fields& fields, ListMoveTasks& shape) {
  fields.text("SourceArn", shape.source_arn);
  fields.number("MaxResults", shape.max_results);
}

void describe(Fields& fields, MoveTasks& shape) {
  describe_list(fields, {"Results", "ListMessageMoveTasksResultEntry"}, shape.tasks);
}

void describe(Fields& fields, ReceiveRequest& shape) {
  fields.text("QueueUrl", shape.queue_url);
  fields.number("MaxNumberOfMessages", shape.max_messages);
  fields.number("VisibilityTimeout", shape.visibility_timeout_seconds);
  fields.number("WaitTimeSeconds", shape.wait_seconds);
  fields.texts({"MessageAttributeNames", "MessageAttributeName"}, shape.attribute_names);
  // The old name and the new: a reader joins them, and a writer sends both, since older emulators know only the old.
  fields.texts(attribute_names_names, shape.system_attribute_names);
  fields.texts({"MessageSystemAttributeNames", "MessageSystemAttributeName"}, shape.system_attribute_names);
  fields.text("ReceiveRequestAttemptId", shape.attempt_id);
}

void describe(Fields& fields, ReceivedMessage& shape) {
  fields.text("MessageId", shape.message_id);
  fields.text("ReceiptHandle", shape.receipt_handle);
  fields.text("MD5OfBody", shape.md5_of_body);
  fields.text("Body", shape.body);
  fields.map(attributes_names, shape.system);
  fields.text("MD5OfMessageAttributes", shape.md5_of_attributes);
  fields.map(message_attributes_names, shape.attributes);
}

void describe(Fields& fields, Messages& shape) {
  describe_list(fields, {"Messages", "Message"}, shape.messages);
}

void describe(Fields& fields, OutgoingMessage& shape) {
  fields.content("MessageBody", shape.body);
  fields.number("DelaySeconds", shape.delay_seconds);
  fields.map(message_attributes_names, shape.attributes);
  fields.map({"MessageSystemAttributes", "MessageSystemAttribute"}, shape.system_attributes);
  fields.text("MessageGroupId", shape.group_id);
  fields.text("MessageDeduplicationId", shape.dedup_id);
}

void describe(Fields& fields, std::string& receipt_handle) {
  fields.text("ReceiptHandle", receipt_handle);
}

void describe(Fields& fields, VisibilityEntry& shape) {
  describe(fields, shape.receipt_handle);
  fields.number("VisibilityTimeout", shape.timeout_seconds);
}

void describe(Fields& fields, Single<OutgoingMessage>& shape) {
  describe_single(fields, shape);
}

void describe(Fields& fields, Single<std::string>& shape) {
  describe_single(fields, shape);
}

void describe(Fields& fields, Single<VisibilityEntry>& shape) {
  describe_single(fields, shape);
}

void describe(Fields& fields, Batch<OutgoingMessage>& shape) {
  describe_batch(fields, "SendMessageBatchRequestEntry", shape);
}

void describe(Fields& fields, Batch<std::string>& shape) {
  describe_batch(fields, "DeleteMessageBatchRequestEntry", shape);
}

void describe(Fields& fields, Batch<VisibilityEntry>& shape) {
  describe_batch(fields, "ChangeMessageVisibilityBatchRequestEntry", shape);
}

void describe(Fields& fields, SendReceipt& shape) {
  fields.text("MessageId", shape.message_id);
  fields.text("MD5OfMessageBody", shape.md5_of_body);
  fields.text("MD5OfMessageAttributes", shape.md5_of_attributes);
  fields.text("MD5OfMessageSystemAttributes", shape.md5_of_system_attributes);
  fields.text("SequenceNumber", shape.sequence_number);
}

void describe(Fields& fields, BatchResult& shape) {
  describe_list(fields, {"Successful", shape.item_name}, shape.successful);
  describe_list(fields, {"Failed", "BatchResultErrorEntry"}, shape.failed);
}

void describe(Fields& fields, Fault& shape) {
  fields.text("__type", shape.type);
  fields.text("message", shape.message);
  fields.text("Message", shape.capitalised_message);
}

}  // namespace millrace::sqs::wire
