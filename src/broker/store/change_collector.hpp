#pragma once

#include <deque>
#include <set>

#include "broker/hosted_queue.hpp"
#include "broker/store/content_cache.hpp"
#include "broker/store/database.hpp"

namespace millrace::broker {

/// One commit: its rows, and the messages to publish once they are stored.
struct Commit {
  ChangeSet set;
  std::vector<std::pair<std::shared_ptr<HostedQueue>, Position>> arrivals;
};

/// Maps queues to rows and back. It notes what changes, so that each row is written once a commit however often it
/// changed.
class ChangeCollector {
 public:
  explicit ChangeCollector(ContentCache& cache) : cache_(cache) {}

  void load(Database& database, const Journal::Host& host, WallTime now);

  void definition_changed(HostedQueue& queue) { redefined_.insert(queue.shared_from_this()); }
  void messages_added(HostedQueue& queue) { grown_.insert(queue.shared_from_this()); }
  void block_changed(Block& block);
  void block_ended(Block& block, BlockObserver::End end);

  bool empty() const;
  Commit take(WallTime now);

 private:
  using QueueSet = std::set<std::shared_ptr<HostedQueue>>;

  void take_definitions(Commit& commit);
  void take_arrivals(Commit& commit);
  void take_blocks(Commit& commit);
  void take_garbage(Commit& commit, WallTime now);

  ContentCache& cache_;
  RowId last_row_ = 0;
  QueueSet redefined_;
  QueueSet grown_;
  /// New ones are in the order of their making, so their rows are numbered in the order of their positions.
  boost::intrusive::list<Block, boost::intrusive::member_hook<Block, ListHook, &Block::in_changed>,
                         boost::intrusive::constant_time_size<false>>
      changed_;
  std::vector<RowId> deleted_;
  /// Rows that mean nothing any more. They are erased a few at a time, so that a purge holds nobody up.
  std::deque<Change> garbage_;
  /// Each with the time at which its last entry runs out.
  std::deque<std::pair<RowId, WallTime>> dedup_rows_;
};

}  // namespace millrace::broker
