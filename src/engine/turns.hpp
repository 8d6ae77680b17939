#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/future.hpp"

namespace millrace::engine {

/// Keeps the items of a loop in order while they run side by side.
///
/// Scripts have no effects, so any item may run them at any time. For anything else an item needs its turn, which
/// comes when all those before it have ended or are waiting to write to SQS. Those writes then leave together, in
/// order, and share their calls. Once an item has failed, no later one gets a turn.
///
/// A send to a FIFO queue joins earlier items only if none of them has another send to that queue ahead of it.
class Turns {
 public:
  /// The longest that a write waits for later items to join it.
  static constexpr Duration longest_gathering = 100ms;

  /// `fifo_sends` is Steps::fifo_sends of what each item runs.
  Turns(Loop& loop, std::size_t count, std::span<const std::string> fifo_sends);

  /// Each gives false if an earlier item has failed.
  Future<bool> take(std::size_t item);
  /// For the item whose turn it is: passes the turn on, and waits for the moment to write.
  /// `next_send` is the first of the `fifo_sends` that follow its step.
  Future<bool> gather(std::size_t item, std::size_t next_send);
  /// The FIFO queues that the items which have gathered may send to later. An empty name stands for any.
  std::span<const std::string> sends_ahead() const { return fifo_sends_.subspan(next_send_); }
  /// For the item whose turn it is: lets those that have gathered go on, and waits for its turn again.
  Future<bool> give_way(std::size_t item);
  bool has_failed_before(std::size_t item) const { return first_failed_ < item; }
  void end(std::size_t item, bool failed);

 private:
  void pass_on();
  void release_gathered();

  Loop& loop_;
  /// Neither ended nor gathered.
  std::set<std::size_t> active_;
  std::optional<std::size_t> holder_;
  std::map<std::size_t, Promise<bool>> waiting_;
  std::map<std::size_t, Promise<bool>> gathered_;
  std::size_t first_failed_;
  std::span<const std::string> fifo_sends_;
  /// The least among those that have gathered.
  std::size_t next_send_;
  Timer gathering_;
};

}  // namespace millrace::engine
