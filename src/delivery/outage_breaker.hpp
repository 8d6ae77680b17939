#pragma once

#include <deque>
#include <list>
#include <set>
#include <unordered_set>
#include <vector>

#include "delivery/delivery.hpp"

namespace millrace::delivery {

/// A Delivery with what the breaker knows of it.
struct Suspect : Delivery {
  /// Runs are numbered as they start.
  std::uint64_t run = 0;
  int outage_failures = 0;
  Time first_failed_at;
  Time failed_at;
  /// The last run of its own that failed although a later one got through.
  std::uint64_t failed_alone_in = 0;
  /// Others got through at the very time of its first failure.
  bool failed_amid_successes = false;
};

/// Keeps an outage from using up the receives that messages have before they are dead-lettered.
///
/// A message that fails as unavailable is kept and run again, until it is clear whose fault that is. If it fails while
/// later messages get through, it is poison, and fails as any other. If many fail and none gets through, the service is
/// down: the breaker opens, and nothing runs but an occasional probe.
class OutageBreaker {
 public:
  /// So many different messages in a row open it.
  static constexpr std::size_t threshold = 10;

  struct Verdicts {
    std::vector<Suspect*> run_again;
    std::vector<Suspect*> give_up;
    /// Time for a probe. It should also try a new message, in case all that are kept are poison.
    bool probe = false;
  };

  bool is_open() const { return next_probe_.has_value(); }
  std::size_t kept() const { return kept_.size(); }

  void succeeded(const Suspect& message, Time now);
  /// Keeps a message whose failure `is_outage`, until a review gives it back.
  void keep(Suspect& message, Time now);
  /// When a review is next needed.
  std::optional<Time> due() const { return due_; }
  Verdicts review(Time now);
  std::list<Suspect*> clear();

 private:
  enum class Verdict { wait, run_again, give_up, poison };
  struct Success {
    StepSet path;
    std::uint64_t run;
    Time at;
  };

  Verdict judge(Suspect& message, Time now);
  bool has_later_success(const Suspect& message) const;
  Time end_of_patience(const Suspect& message) const;
  bool has_come(Time time, Time now);
  void probe(Verdicts& verdicts, Time now);
  void remember_poison(const std::string& message_id);

  std::list<Suspect*> kept_;
  std::optional<Time> due_;
  /// The latest run that succeeded, for each path through the pipeline.
  std::deque<Success> successes_;

  /// The messages that have failed since one last got through `failing_step_`.
  std::set<std::string> streak_;
  StepSet failing_step_ = 0;
  std::uint64_t streak_began_in_ = 0;
  Time streak_began_at_;
  /// The service was seen to work just before the streak's first message first failed, or since.
  bool streak_is_doubtful_ = false;
  std::optional<Time> next_probe_;
  int probes_ = 0;

  /// Recent poison, so that its next deliveries need no trial.
  std::unordered_set<std::string> poison_;
  std::deque<std::string> poison_by_age_;
};

}  // namespace millrace::delivery
