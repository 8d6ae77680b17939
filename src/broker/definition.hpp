#pragma once

#include <string>
#include <vector>

#include "broker/queue/block.hpp"

namespace millrace::broker {

struct MoveTask {
  /// The numbers are stored.
  enum class Status : std::uint8_t { running = 0, completed = 1, cancelling = 2, cancelled = 3, failed = 4 };

  bool active() const { return status == Status::running || status == Status::cancelling; }

  std::string id;
  Status status = Status::running;
  /// Empty to send each message back to where it came from.
  std::string destination_arn;
  /// 0 for as fast as it goes.
  std::int32_t max_per_second = 0;
  std::int64_t moved = 0;
  std::int64_t to_move = 0;
  WallTime started_at;
  std::string failure_reason;
};

/// As on AWS, where a change of attributes takes up to a minute to spread, the old DeduplicationScope lingers.
inline constexpr Seconds rescoping_time = 60s;

/// All that is stored of a queue, apart from its messages and dedup ids.
struct Definition {
  /// Random, so that a queue made again under the same name honours none of the old one's receipt handles.
  QueueId id = 0;
  std::string name;
  WallTime created_at;
  WallTime modified_at;
  /// When DeduplicationScope last changed.
  WallTime rescoped_at = not_yet;
  /// Whatever is still stored of messages before this position was purged.
  Position purged_before = 0;
  /// No message has had this position or a later one, so a restart goes on from here.
  Position unused_from = 1;
  sqs::StringMap attributes;
  sqs::StringMap tags;
  /// The latest few with this queue as their source, newest first. Only the newest can be active.
  std::vector<MoveTask> move_tasks;
};

}  // namespace millrace::broker
