#pragma once

#include <cstddef>
#include <optional>

#include "base/time.hpp"

namespace millrace::delivery {

/// How many runs may be under way at once.
///
/// A pipeline does not say what it can take, but runs that queue inside it take longer. So an automatic limit doubles
/// for as long as runs are as quick as they have ever been, and then settles a little above the number that really
/// make progress at once, which by Little's law is their rate times their unhurried duration.
class ConcurrencyLimit {
 public:
  static constexpr std::size_t most = 16'384;

  /// Automatic, starting from `least`, unless it is `fixed`.
  ConcurrencyLimit(std::size_t least, bool fixed) : least_(least), fixed_(fixed), limit_(least) {}

  std::size_t limit() const { return limit_; }
  std::size_t running() const { return running_; }
  std::size_t free() const { return limit_ > running_ ? limit_ - running_ : 0; }
  /// Runs a second, if there were always work. Zero until one has ended.
  double capacity() const;

  void started(Time now);
  void ended(Duration took, Time now);

 private:
  /// About one run for each place under the limit.
  struct Round {
    Time began;
    std::size_t ended = 0;
    std::size_t peak = 0;
    double run_seconds = 0;
  };
  struct Load {
    double running;
    double seconds_a_run;
  };

  void account(Time now);
  void adjust(double round_seconds);
  bool is_slower_by_itself(Load load);

  std::size_t least_;
  bool fixed_;
  std::size_t limit_;
  std::size_t running_ = 0;
  std::optional<double> recent_seconds_;
  std::optional<double> unhurried_seconds_;
  /// Where the present series of cuts began.
  std::optional<Load> before_cuts_;
  std::optional<Round> round_;
  Time accounted_;
};

}  // namespace millrace::delivery
