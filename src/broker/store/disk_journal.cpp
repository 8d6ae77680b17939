#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "base/background_thread.hpp"
#include "base/log.hpp"
#include "base/task_group.hpp"
#include "broker/store/change_collector.hpp"

namespace millrace::broker {
namespace {

constexpr Seconds pause_after_failure = 1s;

Error store_unavailable(std::string text, std::string fix) {
  return {ErrorType::unavailable, std::move(text), std::move(fix), "ServiceUnavailable"};
}

/// Group commit: while one commit is on its way to the disk, all that happens meanwhile gathers into the next.
/// Writing and syncing each have a thread, so a receive, which needs only the first, never waits for the second.
class DiskJournal final : public Journal {
 public:
  DiskJournal(Loop& loop, const std::string& folder)
      : loop_(loop),
        database_(folder),
        work_(loop),
        written_(loop),
        thread_(loop),
        sync_thread_(loop),
        writing_(loop) {}

  ~DiskJournal() override {
    if (writing_.size() == 0) return;
    writing_.cancel();
    // Nobody was promised these, but the next start is better off with them. The thread finishes its jobs.
    const auto last = std::make_shared<ChangeSet>(failure_ ? ChangeSet() : collector_.take(loop_.wall_time()).set);
    if (in_progress_)
      last->changes.insert(last->changes.begin(), in_progress_->changes.begin(), in_progress_->changes.end());
    if (!last->changes.empty()) std::ignore = write_in_background(last);
  }

  void load(const Host& host) override {
    collector_.load(database_, host, loop_.wall_time());
    database_.begin_writing();
    writing_.spawn(keep_writing());
    writing_.spawn(keep_syncing());
  }

  void claim_room(std::size_t bytes) override {
    if (failure_) throw Error(*failure_);
    const int obstacle = database_.hold_room(claimed_ + bytes);
    const bool was_full = std::exchange(stats_.full, obstacle != 0);
    if (obstacle == 0) {
      if (was_full) log::debug("the broker's disk has room again");
      claimed_ += bytes;
      return;
    }
    const Error error = store_unavailable(
        fmt::format("The broker's disk is full ({}), so nothing was stored. Receives and deletes still work.",
                    net::describe_errno(obstacle)),
        "Free some space on the data folder's disk, or drain or purge a queue. Sends then resume by themselves.");
    if (!was_full) log::error("{}", error.describe());
    throw Error(error);
  }

  void definition_changed(HostedQueue& queue) override {
    collector_.definition_changed(queue);
    work_.notify_all();
  }

  void messages_added(HostedQueue& queue) override {
    collector_.messages_added(queue);
    work_.notify_all();
  }

  void block_changed(Block& block) override {
    collector_.block_changed(block);
    work_.notify_all();
  }

  void block_ended(Block& block, End end) override {
    collector_.block_ended(block, end);
    work_.notify_all();
  }

  Task<> commit(Durability durability) override {
    if (failure_) {
      // What is on a failing disk can still be read out.
      if (durability == Durability::written) co_return;
      throw Error(*failure_);
    }
    work_.notify_all();
    Callers& callers = durability == Durability::synced ? waiting_.for_sync : waiting_.for_write;
    co_await callers.emplace_back(loop_).future();
  }

  std::shared_ptr<const std::string> contents_of(Block& block) override {
    if (!block.contents) {
      block.contents = std::make_shared<std::string>(database_.read(Table::contents, block.row));
      cache_.add(block);
    }
    return block.contents;
  }

  StoreStats stats() const override { return stats_; }
  void announce(std::string_view url) override { database_.folder().leave_address(url); }

 private:
  using Callers = std::vector<Promise<>>;

  struct Waiting {
    bool empty() const { return for_write.empty() && for_sync.empty(); }
    void fail(const Error& error) {
      answer(for_write, error);
      answer(for_sync, error);
    }

    Callers for_write;
    Callers for_sync;
  };

  /// What has been written, and waits for a sync.
  struct Unsynced {
    std::optional<Time> since;
    Callers callers;
    decltype(Commit::arrivals) arrivals;
  };

  static void answer(Callers& callers, const Result<void>& result) {
    for (Promise<>& promise : std::exchange(callers, {})) promise.set(result);
  }

  Task<> keep_writing() {
    for (;;) {
      // Those who gathered during the last commit go at once, so that the disk works while the loop sends its replies.
      if (waiting_.empty()) {
        while (collector_.empty() && waiting_.empty()) co_await work_.wait();
        // Whatever else is ready to run joins this commit.
        co_await Sleep(loop_, 0s);
      }
      const Time start = loop_.now();
      Commit commit = collector_.take(loop_.wall_time());
      Waiting callers = std::exchange(waiting_, {});
      const bool needs_sync = commit.set.sync || !callers.for_sync.empty();
      const std::size_t claimed = claimed_;

      if (!commit.set.changes.empty()) co_await write_until_stored(std::move(commit.set), callers);
      claimed_ -= claimed;
      cache_.release_held();
      answer(callers.for_write, {});
      if (!needs_sync) continue;
      unsynced_.since = unsynced_.since.value_or(start);
      std::ranges::move(callers.for_sync, std::back_inserter(unsynced_.callers));
      std::ranges::move(commit.arrivals, std::back_inserter(unsynced_.arrivals));
      written_.notify_all();
    }
  }

  /// The queues have already changed, so a commit that fails is not undone. Its callers are told, and it is retried.
  Task<> write_until_stored(ChangeSet set, Waiting& callers) {
    in_progress_ = std::make_shared<const ChangeSet>(std::move(set));
    while (!went_well(co_await attempt(write_in_background(in_progress_)))) {
      callers.fail(*failure_);
      waiting_.fail(*failure_);
      co_await Sleep(loop_, pause_after_failure);
    }
    count_commit(*std::exchange(in_progress_, nullptr));
    note_recovery();
  }

  Task<> keep_syncing() {
    for (;;) {
      while (!unsynced_.since) co_await written_.wait();
      Unsynced batch = std::exchange(unsynced_, {});
      if (!went_well(co_await attempt(sync_thread_.run([this] { database_.sync(); })))) co_await save_log(batch);
      stats_.commit_time.record(loop_.now() - *batch.since);
      for (const auto& [queue, end] : batch.arrivals) queue->publish(end);
      answer(batch.callers, {});
    }
  }

  /// A second sync could succeed with nothing written, so after one has failed the log is copied out instead.
  Task<> save_log(Unsynced& batch) {
    for (bool saved = false; !saved;) {
      answer(batch.callers, *failure_);
      answer(unsynced_.callers, *failure_);
      co_await Sleep(loop_, pause_after_failure);
      saved = went_well(co_await attempt(thread_.run([this] { database_.checkpoint(); })));
    }
    note_recovery();
  }

  bool went_well(const Result<void>& result) {
    if (result.ok()) return true;
    ++stats_.failed_commits;
    log::error("{}", result.error().describe());
    failure_ = store_unavailable("The broker cannot write to its disk, which may be full; its log has the cause.",
                                 result.error().solution);
    return false;
  }

  void note_recovery() {
    if (std::exchange(failure_, std::nullopt)) log::info("the broker's store can be written again");
  }

  Future<> write_in_background(std::shared_ptr<const ChangeSet> set) {
    return thread_.run([this, set = std::move(set)] { database_.write(*set); });
  }

  void count_commit(const ChangeSet& set) {
    ++stats_.commits;
    for (const Change& change : set.changes) stats_.bytes_written += change.bytes ? change.bytes->size() : 0;
  }

  Loop& loop_;
  Database database_;
  ContentCache cache_;
  ChangeCollector collector_{cache_};
  /// Room promised to changes that are not yet stored.
  std::size_t claimed_ = 0;
  Waiting waiting_;
  Unsynced unsynced_;
  std::shared_ptr<const ChangeSet> in_progress_;
  std::optional<Error> failure_;
  StoreStats stats_;
  Signal work_;
  Signal written_;
  BackgroundThread thread_;
  BackgroundThread sync_thread_;
  TaskGroup writing_;
};

}  // namespace

std::unique_ptr<Journal> Journal::on_disk(Loop& loop, const std::string& folder) {
  return std::make_unique<DiskJournal>(loop, folder);
}

}  // namespace millrace::broker
