#pragma once

#include "delivery/concurrency_limit.hpp"
#include "delivery/consumer.hpp"
#include "delivery/holdings.hpp"
#include "delivery/lanes.hpp"
#include "delivery/poller.hpp"

namespace millrace::delivery {

/// The inside of a Consumer. Whatever happens only changes state and wakes it; each turn then starts the runs and the
/// polls that the state calls for.
class Dispatcher {
 public:
  Dispatcher(Loop& loop, Queue& queue, ConsumerOptions options, Handler handler);

  void start();
  void pause();
  void resume();
  Task<> drain(Time deadline);
  ConsumerStats stats() const;

 private:
  enum class Mode { unstarted, active, paused, draining, stopped };

  void wake();
  void take_turn();
  void admit(std::vector<sqs::ReceivedMessage>& messages, std::optional<Seconds> timeout);
  void review_suspects(Time now);
  void start_runs(Time now);
  bool is_batch_ready(Time now);
  void start_run(std::size_t most, Time now);
  std::size_t stuck_runs(Time now) const;
  Demand demand() const;

  Task<> run(std::vector<Delivery*> deliveries, Time started);
  void conclude(Held& held, Time now);
  void succeed(Held& held, Time now);
  void fail(Held& held, Time now);
  void leave_on_queue(Held& held, std::optional<Duration> hidden_for, Time now);
  void report_outage(const Held& held);

  Task<> stop_intake(Time deadline);
  void hand_back_waiting();
  Task<> wait_until(Time deadline, std::function<bool()> done);
  ConsumerState state() const;

  Loop& loop_;
  Queue& queue_;
  ConsumerOptions options_;
  Handler handler_;
  std::size_t batch_size_;
  Mode mode_ = Mode::unstarted;
  ConsumerStats stats_;
  std::uint64_t runs_started_ = 0;
  /// While the breaker is open: its cause, and how many messages may start as probes.
  std::optional<Error> outage_;
  std::size_t probes_allowed_ = 0;

  Lanes<Held> lanes_;
  ConcurrencyLimit concurrency_;
  OutageBreaker breaker_;
  Timer turn_;
  bool awake_ = false;
  Signal turned_;
  Holdings holdings_;
  Poller poller_;
  TaskGroup runs_;
  TaskGroup pausing_;
};

}  // namespace millrace::delivery
