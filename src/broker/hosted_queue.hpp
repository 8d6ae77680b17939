#pragma once

#include <list>
#include <memory>

#include "broker/journal.hpp"
#include "broker/queue/dedup_window.hpp"
#include "broker/queue/receive_attempts.hpp"
#include "broker/settings.hpp"

namespace millrace::broker {

/// A message's Content, with the bytes that it views kept alive.
struct HeldContent : Content {
  std::shared_ptr<const std::string> bytes;
};

/// One queue in a running broker: its state machines, joined to the clock, the journal and those who wait on it.
///
/// Work on it begins with `catch_up` and ends with `settle`.
class HostedQueue : public std::enable_shared_from_this<HostedQueue> {
 public:
  /// A long poll's place in the queue's line. Polls are woken one at a time, each passing the turn on when it has
  /// taken its share or is cancelled, so a message wakes one poll however many wait.
  class Poll {
   public:
    Poll(HostedQueue& queue, Seconds limit);
    Poll(const Poll&) = delete;
    Poll& operator=(const Poll&) = delete;
    ~Poll();

    bool timed_out() const { return !deadline_.running(); }

    /// `co_await poll` ends when there may be a message, the time is up or the queue is deleted.
    bool await_ready() const noexcept { return timed_out() || queue_.deleted(); }
    void await_suspend(std::coroutine_handle<> coroutine);
    void await_resume() { leave(); }

   private:
    friend class HostedQueue;
    void wake();
    void leave();

    HostedQueue& queue_;
    Waiter waiter_;
    std::optional<std::list<Poll*>::iterator> place_;
    Timer deadline_;
  };

  HostedQueue(Loop& loop, Journal& journal, Definition stored);

  /// Brings it up to the present, which it gives.
  WallTime catch_up();
  /// Wakes a poll if there is something for it, and sets the timer for the next thing due.
  void settle();

  const Settings& settings() const { return settings_; }
  /// Takes a whole, valid set.
  void set_attributes(sqs::StringMap attributes);
  /// Stores `definition` as it will be when the caller next waits.
  void save() { journal_.definition_changed(*this); }

  /// Claims room for `count` messages of `bytes` in all, or throws. Then `messages.add` them, and call `end_arrival`.
  void begin_arrival(std::size_t count, std::size_t bytes);
  void end_arrival() { journal_.messages_added(*this); }
  void publish(Position end);
  HeldContent content_of(const Message& message);

  bool at_in_flight_limit() const { return messages.depth().in_flight >= max_in_flight; }
  void purge();
  void end_polls();
  /// Drops its messages, and ends its polls.
  void mark_deleted();
  bool deleted() const { return deleted_; }
  std::size_t waiting_polls() const { return polls_.size(); }

  Definition definition;
  Queue messages;
  DedupWindow dedup;
  ReceiveAttempts attempts{messages};
  QueueStats stats;
  std::optional<Time> purged_at;
  /// The store's.
  RowId row = 0;

 private:
  static constexpr std::size_t max_in_flight = 120'000;

  Loop& loop_;
  Journal& journal_;
  Settings settings_;
  bool deleted_ = false;
  std::list<Poll*> polls_;
  Timer timer_;
};

}  // namespace millrace::broker
