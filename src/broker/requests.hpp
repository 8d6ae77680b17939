#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/histogram.hpp"
#include "sqs/requests.hpp"

namespace millrace::broker {

struct AddPermissionRequest {
  std::string queue_url;
  std::string label;
  std::vector<std::string> account_ids;
  std::vector<std::string> actions;
};

struct ListDeadLetterSourcesRequest {
  std::string queue_url;
  std::optional<int> max_results;
  std::optional<std::string> next_token;
};

struct StartMoveTaskRequest {
  std::string source_arn;
  /// With none, each message goes back to the queue that it came from.
  std::optional<std::string> destination_arn;
  std::optional<int> max_per_second;
};

/// One entry of ListMessageMoveTasks. What is empty is left out of the reply.
struct MoveTaskReport {
  std::string task_handle;
  std::string status;
  std::string source_arn;
  std::optional<std::string> destination_arn;
  std::optional<int> max_per_second;
  std::int64_t moved = 0;
  std::int64_t to_move = 0;
  std::string failure_reason;
  WallTime started_at;
};

/// A message's place in its queue. It rises with each arrival and is never used twice.
using Position = std::uint64_t;

enum class MessageState : std::uint8_t { visible, in_flight, delayed };

struct PeekRequest {
  std::string queue_url;
  /// The `next` of the page before; 0 starts at the oldest message.
  Position from = 0;
  /// At most 1,000. A page also ends once it holds 8 MiB.
  std::size_t limit = 100;
};

struct PeekedMessage {
  Position position = 0;
  MessageState state = MessageState::visible;
  /// When it stops being in flight or delayed.
  std::optional<WallTime> visible_at;
  /// With all of its attributes, and no receipt handle.
  sqs::ReceivedMessage message;
  /// Its latest failure in a pipeline, if that is on record: `time`, `pipeline`, `step`, `type` and `message`.
  sqs::StringMap failure;
};

struct PeekPage {
  std::vector<PeekedMessage> messages;
  std::optional<Position> next;
};

struct Depth {
  std::size_t visible = 0;
  std::size_t in_flight = 0;
  std::size_t delayed = 0;

  std::size_t total() const { return visible + in_flight + delayed; }
  bool operator==(const Depth&) const = default;
};

/// Messages, counted since the broker started.
struct QueueStats {
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
  std::uint64_t deleted = 0;
  std::uint64_t dead_lettered = 0;
  std::uint64_t expired = 0;
};

struct QueueSummary {
  std::string name;
  std::string url;
  std::string arn;
  bool fifo = false;
  Depth depth;
  /// Of the message that has been in the queue longest, since it was sent.
  std::optional<Duration> oldest_age;
  /// The name of its dead-letter queue, if it has one.
  std::string dead_letter_queue;
  std::size_t waiting_polls = 0;
  QueueStats stats;
};

struct StoreStats {
  std::uint64_t commits = 0;
  std::uint64_t failed_commits = 0;
  std::uint64_t bytes_written = 0;
  /// Sends are being refused for want of room.
  bool full = false;
  Histogram commit_time;
};

}  // namespace millrace::broker
