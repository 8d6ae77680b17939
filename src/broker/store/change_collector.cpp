#include "broker/store/change_collector.hpp"

#include "broker/store/records.hpp"

namespace millrace::broker {
namespace {

constexpr std::size_t garbage_per_commit = 128;

void put_record(Commit& commit, Table table, RowId row, std::string record) {
  commit.set.changes.push_back({table, row, std::make_shared<const std::string>(std::move(record))});
}

}  // namespace

void ChangeCollector::load(Database& database, const Journal::Host& host, WallTime now) {
  std::unordered_map<QueueId, HostedQueue*> queues;
  const auto owner = [&queues](QueueId id, Position position) -> HostedQueue* {
    const auto found = queues.find(id);
    return found == queues.end() || position < found->second->definition.purged_before ? nullptr : found->second;
  };
  const auto scan = [&](Table table, const auto& visit) {
    database.scan(table, [&](RowId row, std::string_view record) {
      last_row_ = std::max(last_row_, row);
      visit(row, record);
    });
  };

  scan(Table::queues, [&](RowId row, std::string_view record) {
    HostedQueue& queue = host(decode_definition(record));
    queue.row = row;
    queues.emplace(queue.definition.id, &queue);
  });
  scan(Table::blocks, [&](RowId row, std::string_view record) {
    const StoredBlock block = decode_block(record);
    if (HostedQueue* queue = owner(block.queue_id, block.first)) {
      queue->messages.restore(block.first, block.messages).row = row;
    } else {
      garbage_.push_back({Table::blocks, row});
    }
  });
  scan(Table::dedup, [&](RowId row, std::string_view record) {
    const StoredDedup dedup = decode_dedup(record);
    dedup_rows_.emplace_back(row, dedup.entries.back().expires_at);
    for (const DedupWindow::Entry& entry : dedup.entries) {
      HostedQueue* queue = owner(dedup.queue_id, entry.position);
      if (queue != nullptr && entry.expires_at > now) queue->dedup.restore(entry);
    }
  });
  for (const auto& [id, queue] : queues) queue->publish(queue->messages.seal());
}

void ChangeCollector::block_changed(Block& block) {
  if (!block.in_changed.is_linked()) changed_.push_back(block);
}

void ChangeCollector::block_ended(Block& block, BlockObserver::End end) {
  cache_.remove(block);
  if (block.row == 0) return;
  // A change that is not yet stored may be a delete that someone waits on.
  if (end == BlockObserver::End::deleted || block.in_changed.is_linked()) {
    deleted_.push_back(block.row);
  } else {
    garbage_.push_back({Table::blocks, block.row});
  }
}

bool ChangeCollector::empty() const {
  return redefined_.empty() && grown_.empty() && changed_.empty() && deleted_.empty() && garbage_.empty();
}

Commit ChangeCollector::take(WallTime now) {
  Commit commit;
  commit.set.sync = !redefined_.empty() || !grown_.empty();
  take_definitions(commit);
  // Erasures go first, so that new rows can take their pages.
  for (const RowId row : std::exchange(deleted_, {})) commit.set.changes.push_back({Table::blocks, row});
  take_garbage(commit, now);
  take_arrivals(commit);
  take_blocks(commit);
  return commit;
}

void ChangeCollector::take_definitions(Commit& commit) {
  for (const std::shared_ptr<HostedQueue>& queue : std::exchange(redefined_, {})) {
    if (queue->row == 0) queue->row = ++last_row_;
    if (queue->deleted()) {
      commit.set.changes.push_back({Table::queues, queue->row});
    } else {
      put_record(commit, Table::queues, queue->row, encode_definition(queue->definition));
    }
  }
}

void ChangeCollector::take_arrivals(Commit& commit) {
  for (const std::shared_ptr<HostedQueue>& queue : std::exchange(grown_, {})) {
    commit.arrivals.emplace_back(queue, queue->messages.seal());
    const StoredDedup dedup{queue->definition.id, queue->dedup.take_new()};
    if (dedup.entries.empty()) continue;
    dedup_rows_.emplace_back(++last_row_, dedup.entries.back().expires_at);
    put_record(commit, Table::dedup, last_row_, encode_dedup(dedup));
  }
}

void ChangeCollector::take_blocks(Commit& commit) {
  for (Block& block : changed_) {
    if (block.row == 0) {
      block.row = ++last_row_;
      commit.set.changes.push_back({Table::contents, block.row, block.contents});
      cache_.hold(block);
    }
    put_record(commit, Table::blocks, block.row, encode_block(block));
  }
  changed_.clear();
}

void ChangeCollector::take_garbage(Commit& commit, WallTime now) {
  for (; !dedup_rows_.empty() && dedup_rows_.front().second <= now; dedup_rows_.pop_front()) {
    garbage_.push_back({Table::dedup, dedup_rows_.front().first});
  }
  for (std::size_t left = garbage_per_commit; left > 0 && !garbage_.empty(); --left, garbage_.pop_front()) {
    commit.set.changes.push_back(garbage_.front());
  }
}

}  // namespace millrace::broker
