#pragma once

#include <cstddef>
#include <optional>

#include "base/time.hpp"

namespace millrace::delivery {

/// How many runs may be under way at once.
///
/// An automatic limit doubles for as long as the runs hardly queue inside the pipeline, and then settles a little above
/// the number that make progress at once.
class ConcurrencyLimit {
 public:
  /// A run takes over 10 KiB, which the byte budget does not count.
  static constexpr std::size_t most = 4096;

  /// Automatic, starting from `least`, unless it is `fixed`.
  ConcurrencyLimit(std::size_t least, bool fixed) : least_(least), fixed_(fixed), limit_(least) {}

  std::size_t limit() const { return limit_; }
  std::size_t running() const { return running_; }
  std::size_t free() const { return limit_ > running_ ? limit_ - running_ : 0; }
  /// Runs a second, if there were always work. Zero until one has ended.
  double capacity() const;

  /// `queued` is how many of the runs are stuck in a queue: see Congestion.
  void started(std::size_t queued, Time now);
  void ended(Duration took, std::size_t queued, Time now);

 private:
  /// About one run for each place under the limit.
  struct Round {
    Time began;
    /// Behind a queue, runs end in bursts, and a round that saw only one burst would mislead.
    Time not_before;
    std::size_t ended = 0;
    Duration longest_run{};
    std::size_t peak = 0;
    /// Summed over the runs.
    double working_seconds = 0;
    double queued_seconds = 0;
  };

  void account(std::size_t queued, Time now);
  void adjust(double round_seconds);

  std::size_t least_;
  bool fixed_;
  std::size_t limit_;
  std::size_t running_ = 0;
  std::optional<double> recent_seconds_;
  std::optional<Round> round_;
  Time accounted_;
};

}  // namespace millrace::delivery
