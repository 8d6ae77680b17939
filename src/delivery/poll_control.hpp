#pragma once

#include <cstddef>
#include <optional>

#include "base/random.hpp"
#include "delivery/gatherer.hpp"
#include "delivery/rate_limit.hpp"

namespace millrace::delivery {

/// What a consumer could use.
struct Demand {
  /// Messages that could start now, less those that wait to. Below zero when they queue.
  double places = 0;
  /// Messages a second that the pipeline could finish.
  double capacity = 0;
  /// What is left of the byte budget.
  double bytes = 0;
};

struct Poll {
  int messages;
  Seconds wait;
  Time opened;
  /// How many were open with it then.
  int among;
};

/// Decides when to poll, and for how much. A window of polls grows while they come back full, and shrinks to a single
/// long one when they do not. Within it, polls ask for what can start at once or as soon as they are back.
class PollControl {
 public:
  static constexpr int most_polls = 512;
  /// So many are too few to overload the loop.
  static constexpr int few_polls = 16;
  /// The wait of every poll but the single one of an idle queue, so that they soon end when a backlog does.
  static constexpr Seconds short_wait = 1s;

  struct Settings {
    int max_messages = 10;
    Seconds wait_time = 20s;
    std::optional<double> rate;
    /// Whether a few milliseconds are worth spending to save calls.
    bool calls_cost = true;
  };

  PollControl(Settings settings, Time now);

  /// The next poll to open, if any. Report its end with `answered` or `failed`.
  std::optional<Poll> next(Demand demand, Time now);
  /// After `next` gave nothing: when time alone may change that.
  std::optional<Time> due() const { return due_; }

  void answered(const Poll& poll, std::size_t messages, std::size_t bytes, Time now);
  void failed(const Poll& poll, Time now, Random& random);
  void all_cancelled();
  /// The pipeline has finished with so many messages.
  void consumed(std::size_t messages) { consumed_ += static_cast<double>(messages); }
  /// The loop is so late with its work.
  void note_lag(Duration lag, Time now);

  int open() const { return open_; }
  bool is_failing() const { return failures_ > 0; }

 private:
  double wanted(Demand demand, Time now);
  /// How far ahead of need to poll: a round trip and some to spare.
  Duration lead() const;
  double tolerable_lag() const;
  void widen();
  void close(const Poll& poll);
  void measure_round_trip(Duration took, Time now);
  void pace(const Poll& poll, std::size_t messages, Time now);

  Settings settings_;
  std::optional<RateLimit> rate_;
  Gatherer gatherer_;

  double window_ = 1;
  /// The window has overloaded the loop since it was last narrow, so it grows with care.
  bool has_overloaded_ = false;
  int open_ = 0;
  int asked_for_ = 0;
  Time not_before_;
  std::optional<Time> due_;
  /// A poll has been answered since the start, or since the last failure.
  bool proven_ = false;
  int failures_ = 0;
  Time failed_at_;
  int early_empties_ = 0;

  /// Fades so that it holds about one `lead`'s worth.
  double consumed_ = 0;
  Time faded_at_;
  double message_bytes_ = 0;
  /// In seconds. The unloaded one leaves out the time that replies queue for this process.
  std::optional<double> round_trip_;
  double unloaded_round_trip_ = 0;
  Time measured_at_;
  /// The recent worst, in seconds.
  double lag_ = 0;
  Time lag_noted_at_;
};

}  // namespace millrace::delivery
