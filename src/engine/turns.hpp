#pragma once

#include <map>
#include <set>
#include <vector>

#include "base/future.hpp"

namespace millrace::engine {

/// Keeps the items of a loop in order while they run side by side.
///
/// Scripts have no effects, so any item may run them at any time. For anything else an item needs its turn, which
/// comes when all those before it have ended or are waiting to write to SQS. Those writes then leave together, in
/// order, and share their calls. Once an item has failed, no later one gets a turn.
class Turns {
 public:
  /// The longest that a write waits for later items to join it.
  static constexpr Duration longest_gathering = 100ms;

  Turns(Loop& loop, std::size_t count);

  /// Each gives false if an earlier item has failed.
  Future<bool> take(std::size_t item);
  /// For the item whose turn it is: passes the turn on, and waits for the moment to write.
  Future<bool> gather(std::size_t item);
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
  Timer gathering_;
};

}  // namespace millrace::engine
