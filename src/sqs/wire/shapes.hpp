#pragma once

#include "sqs/wire/fields.hpp"

/// The requests and the results of SQS's 23 actions. Those that sqs::Api has no struct for are here.
namespace millrace::sqs::wire {

/// The result of an action that has none.
struct Nothing {};

/// The request of DeleteQueue, PurgeQueue and ListQueueTags; the result of CreateQueue and GetQueueUrl.
struct QueueUrl {
  std::string queue_url;
};

struct GetQueueUrl {
  std::string name;
  std::optional<std::string> owner;
};

struct GetQueueAttributes {
  std::string queue_url;
  std::vector<std::string> names;
};

/// The request of SetQueueAttributes; with no URL, the result of GetQueueAttributes.
struct QueueAttributes {
  std::string queue_url;
  StringMap attributes;
};

/// The request of TagQueue; with no URL, the result of ListQueueTags.
struct QueueTags {
  std::string queue_url;
  StringMap tags;
};

struct UntagQueue {
  std::string queue_url;
  std::vector<std::string> keys;
};

/// RemovePermission has only the label.
struct Permission {
  std::string queue_url;
  std::string label;
  std::vector<std::string> accounts;
  std::vector<std::string> actions;
};

struct ListDeadLetterSources {
  std::string queue_url;
  std::optional<int> max_results;
  std::optional<std::string> next_token;
};

struct DeadLetterSources {
  QueuePage page;
};

/// What the three move-task actions take and give; each uses some of the members.
struct MoveTask {
  std::string task_handle;
  std::string status;
  std::string source_arn;
  std::optional<std::string> destination_arn;
  std::optional<int> max_per_second;
  std::optional<std::int64_t> moved;
  std::optional<std::int64_t> to_move;
  std::string failure_reason;
  std::optional<std::int64_t> started_at;
};

struct ListMoveTasks {
  std::string source_arn;
  std::optional<int> max_results;
};

struct MoveTasks {
  std::vector<MoveTask> tasks;
};

struct Messages {
  std::vector<ReceivedMessage> messages;
};

struct VisibilityEntry {
  std::string receipt_handle;
  std::optional<int> timeout_seconds;
};

/// SendMessage (of an OutgoingMessage), DeleteMessage (of a handle) or ChangeMessageVisibility (of a VisibilityEntry).
template <class Entry>
struct Single {
  std::string queue_url;
  Entry entry;
};

/// The batch form of the same. `ids` and `entries` are of one length.
template <class Entry>
struct Batch {
  std::string queue_url;
  std::vector<std::string> ids;
  std::vector<Entry> entries;
};

struct SucceededEntry {
  std::string id;
  /// Empty unless it is a send.
  SendReceipt receipt;
};

struct FailedEntry {
  std::string id;
  bool sender_fault = false;
  std::string code;
  std::string message;
};

struct BatchResult {
  /// `SendMessageBatchResultEntry`; only XML needs it.
  std::string_view item_name;
  std::vector<SucceededEntry> successful;
  std::vector<FailedEntry> failed;
};

/// The body of an error in the JSON protocol.
struct Fault {
  std::string type;
  std::string message;
  /// AWS sometimes spells the key with a capital.
  std::string capitalised_message;
};

void describe(Fields& fields, Nothing& shape);
void describe(Fields& fields, QueueUrl& shape);
void describe(Fields& fields, CreateQueueRequest& shape);
void describe(Fields& fields, GetQueueUrl& shape);
void describe(Fields& fields, ListQueuesRequest& shape);
void describe(Fields& fields, QueuePage& shape);
void describe(Fields& fields, GetQueueAttributes& shape);
void describe(Fields& fields, QueueAttributes& shape);
void describe(Fields& fields, QueueTags& shape);
void describe(Fields& fields, UntagQueue& shape);
void describe(Fields& fields, Permission& shape);
void describe(Fields& fields, ListDeadLetterSources& shape);
void describe(Fields& fields, DeadLetterSources& shape);
void describe(Fields& fields, MoveTask& shape);
void describe(Fields& fields, ListMoveTasks& shape);
void describe(Fields& fields, MoveTasks& shape);
void describe(Fields& fields, ReceiveRequest& shape);
void describe(Fields& fields, ReceivedMessage& shape);
void describe(Fields& fields, Messages& shape);
void describe(Fields& fields, OutgoingMessage& shape);
void describe(Fields& fields, std::string& receipt_handle);
void describe(Fields& fields, VisibilityEntry& shape);
void describe(Fields& fields, Single<OutgoingMessage>& shape);
void describe(Fields& fields, Single<std::string>& shape);
void describe(Fields& fields, Single<VisibilityEntry>& shape);
void describe(Fields& fields, Batch<OutgoingMessage>& shape);
void describe(Fields& fields, Batch<std::string>& shape);
void describe(Fields& fields, Batch<VisibilityEntry>& shape);
void describe(Fields& fields, SendReceipt& shape);
void describe(Fields& fields, BatchResult& shape);
void describe(Fields& fields, Fault& shape);

/// For a reader.
template <class Shape>
Description filling(Shape& shape) {
  return [&shape](Fields& fields) { describe(fields, shape); };
}

/// For a writer, which changes nothing that it is shown.
template <class Shape>
Description showing(const Shape& shape) {
  return filling(const_cast<Shape&>(shape));
}

}  // namespace millrace::sqs::wire
