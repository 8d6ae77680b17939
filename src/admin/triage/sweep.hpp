#pragma once

#include <functional>
#include <limits>

#include "admin/triage/pace.hpp"
#include "admin/triage/selector.hpp"

namespace millrace::admin {

struct SweepOptions {
  static constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

  Selection selection;
  std::size_t most_chosen = no_limit;
  std::size_t most_scanned = no_limit;
  /// An earlier sweep's `next`.
  broker::Position from = 0;
  /// Chosen messages a second; 0 for no limit.
  int rate = 0;
  /// For a sweep that takes messages away. It passes over those that a consumer holds, and those sent since it began,
  /// which may be its own, dead again.
  bool taking = false;
};

struct Tally {
  /// In the queue at the start.
  std::size_t total = 0;
  std::size_t scanned = 0;
  /// Chosen, and waiting for the action.
  std::size_t pending = 0;
  /// Chosen, and dealt with.
  std::size_t done = 0;
  /// See SweepOptions::taking.
  std::size_t passed_over = 0;
  /// Left in the queue, because an expression or the action failed for them.
  std::size_t failed = 0;
  /// It names the message.
  std::optional<Error> first_failure;
  /// See Scan::unreached.
  std::size_t unreached = 0;
  /// On the embedded broker, where to go on if a limit ended the sweep.
  std::optional<broker::Position> next;
};

/// Goes through a queue once, a page at a time, and hands the chosen messages to an action. Peeking, searching, dumping
/// and redriving are all sweeps.
class Sweep {
 public:
  /// It may move from the messages, and reports on them through the sweep's last three members.
  using Action = std::function<Task<>(std::span<Found>)>;

  Sweep(QueueAccess queue, script::Runner& scripts, SweepOptions options);

  /// Call it once. Whatever was received and not removed is handed back, also after a failure.
  Task<> run(Action action);
  /// Ends `run` once the action has dealt with what it has.
  void stop() { stopping_ = true; }

  const QueueAccess& queue() const { return queue_; }
  const Selection& selection() const { return selector_.selection(); }
  const Tally& tally() const { return tally_; }

  Task<> remove(std::span<const Found> messages) { return scan_->remove(messages); }
  void count_done(std::size_t count) { tally_.done += count; }
  void count_failure(const Found& found, Error error);

 private:
  Task<> go_through(const Action& action);
  std::size_t page_size() const;
  Task<std::vector<Found>> choose_from(std::vector<Found> page);
  bool must_pass_over(const Found& found) const;

  QueueAccess queue_;
  SweepOptions options_;
  Selector selector_;
  Pace pace_;
  WallTime started_;
  std::unique_ptr<Scan> scan_;
  std::size_t chosen_ = 0;
  Tally tally_;
  bool stopping_ = false;
};

}  // namespace millrace::admin
