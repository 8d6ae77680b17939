#pragma once

#include <functional>

#include "base/task_group.hpp"
#include "delivery/consumer_options.hpp"
#include "delivery/poll_control.hpp"
#include "delivery/queue.hpp"

namespace millrace::delivery {

/// What a message counts for in the byte budget.
std::size_t footprint(const sqs::ReceivedMessage& message);

/// Makes the receive calls that PollControl decides on.
class Poller {
 public:
  /// Told of the end of every poll, with its messages, if any, and the visibility timeout that they have.
  using Receiver = std::function<void(std::vector<sqs::ReceivedMessage>&, std::optional<Seconds>)>;

  Poller(Loop& loop, Queue& queue, const ConsumerOptions& options, Receiver receiver);

  /// Opens the polls that `demand` calls for. Says when to ask again, if nothing else happens first.
  std::optional<Time> supply(Demand demand, Time now);
  void consumed(std::size_t messages) { control_.consumed(messages); }
  /// Until the next `supply`, a poll that has yet to leave does not.
  void hold_back() { held_back_ = true; }
  void cancel();

  std::size_t open() const { return static_cast<std::size_t>(control_.open()); }
  /// The trigger's or the queue's, which may be too short to hold a message by.
  std::optional<Seconds> visibility_timeout() const { return visibility_timeout_; }
  /// Why polls fail, while they do.
  const std::optional<Error>& error() const { return error_; }
  bool has_answered() const { return has_answered_; }
  bool is_healthy(Time now) const;

 private:
  Task<> run(Poll poll);
  Task<std::vector<sqs::ReceivedMessage>> receive(Poll poll);
  Task<> learn_queue();
  std::optional<Seconds> lease_length() const;
  void recovered();
  void measure_lag();

  Loop& loop_;
  Queue& queue_;
  const ConsumerOptions& options_;
  Receiver receiver_;
  PollControl control_;
  /// Empty while the queue's settings have to be learnt.
  std::string url_;
  std::optional<Seconds> visibility_timeout_;
  std::optional<Error> error_;
  bool has_answered_ = false;
  bool held_back_ = false;
  Time last_activity_;
  Timer lag_probe_;
  Time lag_probe_due_;
  TaskGroup polls_;
};

}  // namespace millrace::delivery
