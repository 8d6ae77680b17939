#include "delivery/dispatcher.hpp"

#include "base/log.hpp"
#include "sqs/limits.hpp"

namespace millrace::delivery {
namespace {

/// Polling waits while SQS is this far behind in confirming deletes.
constexpr std::size_t most_unconfirmed = 20'000;
/// How long after a failed FIFO message those behind it become visible.
constexpr Duration head_start = 2s;
/// SQS can give messages to a poll that was cancelled, so an open one gets this long to answer.
constexpr Duration last_call = PollControl::short_wait + 200ms;

ConcurrencyLimit limit_for(const ConsumerOptions& options) {
  if (options.concurrency) return {static_cast<std::size_t>(*options.concurrency), true};
  return {options.batch ? 2 : sqs::max_batch_entries, false};
}

}  // namespace

Dispatcher::Dispatcher(Loop& loop, Queue& queue, ConsumerOptions options, Handler handler)
    : loop_(loop),
      queue_(queue),
      options_(std::move(options)),
      handler_(std::move(handler)),
      batch_size_(options_.batch ? static_cast<std::size_t>(options_.batch->size) : 1),
      concurrency_(limit_for(options_)),
      turn_(loop, [this] { take_turn(); }),
      turned_(loop),
      holdings_(loop, queue, options_, stats_, [this] { wake(); }),
      poller_(loop, queue, options_, [this](auto& messages, auto timeout) { admit(messages, timeout); }),
      runs_(loop),
      pausing_(loop) {}

void Dispatcher::start() {
  if (mode_ == Mode::unstarted) mode_ = Mode::active;
  wake();
}

void Dispatcher::wake() {
  if (!std::exchange(awake_, true)) turn_.start(0s);
}

void Dispatcher::take_turn() {
  awake_ = false;
  holdings_.tidy();
  turned_.notify_all();
  if (mode_ != Mode::active) return;
  review_suspects(loop_.now());
  start_runs(loop_.now());
  const Time now = loop_.now();
  for (const std::optional<Time>& due : {poller_.supply(demand(), now), breaker_.due()}) {
    if (due) turn_.start_by(std::max(*due, now));
  }
}

void Dispatcher::admit(std::vector<sqs::ReceivedMessage>& messages, std::optional<Seconds> timeout) {
  const Time now = loop_.now();
  const WallTime today = loop_.wall_time();
  for (sqs::ReceivedMessage& message : messages) {
    ++stats_.received;
    if (message.system.sent_at) stats_.message_age.record(std::max(today - *message.system.sent_at, 0ms));
    if (Held* held = holdings_.add(std::move(message), timeout, now)) lanes_.add(*held);
  }
  wake();
}

void Dispatcher::review_suspects(Time now) {
  const OutageBreaker::Verdicts verdicts = breaker_.review(now);
  for (Suspect* suspect : verdicts.give_up) fail(static_cast<Held&>(*suspect), now);
  for (Suspect* suspect : verdicts.run_again) lanes_.put_back(static_cast<Held&>(*suspect));
  if (verdicts.probe) probes_allowed_ = verdicts.run_again.size() + 1;
}

void Dispatcher::start_runs(Time now) {
  while (lanes_.ready() > 0 && concurrency_.free() > 0) {
    if (breaker_.is_open()) {
      if (probes_allowed_ == 0) return;
      --probes_allowed_;
      start_run(1, now);
    } else {
      if (!is_batch_ready(now)) return;
      start_run(batch_size_, now);
    }
    now = loop_.now();
  }
}

/// If not, a turn is due when it will be.
bool Dispatcher::is_batch_ready(Time now) {
  if (lanes_.ready() >= batch_size_) return true;
  const Time due = lanes_.next().arrived + options_.batch->wait;
  const bool budget_spent = holdings_.bytes() + 2 * sqs::max_message_bytes > options_.byte_budget;
  if (due <= now || (budget_spent && concurrency_.running() == 0)) return true;
  turn_.start_by(due);
  return false;
}

void Dispatcher::start_run(std::size_t most, Time now) {
  std::vector<Delivery*> deliveries;
  ++runs_started_;
  while (lanes_.ready() > 0 && deliveries.size() < most) {
    Held& held = lanes_.take();
    if (held.ordered && (held.lease->status() == Lease::Status::lost || held.lease->clock().lapsed(now))) {
      // Another replica may have the group by now.
      leave_on_queue(held, std::nullopt, now);
      continue;
    }
    if (held.failure) ++stats_.run_again;
    held.failure.reset();
    held.stage = Held::Stage::running;
    held.run = runs_started_;
    held.message.receipt_handle = held.lease->receipt_handle();
    deliveries.push_back(&held);
  }
  if (deliveries.empty()) return;
  concurrency_.started(stuck_runs(now), now);
  runs_.spawn(run(std::move(deliveries), now));
}

std::size_t Dispatcher::stuck_runs(Time now) const {
  return options_.congestion == nullptr ? 0 : options_.congestion->stuck(now);
}

Demand Dispatcher::demand() const {
  const auto count = [](std::size_t number) { return static_cast<double>(number); };
  if (holdings_.unconfirmed() >= most_unconfirmed) return {};
  const double bytes = count(options_.byte_budget) - count(holdings_.bytes());
  if (breaker_.is_open()) return {.places = probes_allowed_ > 0 && lanes_.ready() == 0 ? 1.0 : 0.0, .bytes = bytes};
  // A few suspects must not keep out the messages that would show them to be poison.
  const std::size_t suspects = breaker_.kept() - std::min(breaker_.kept(), OutageBreaker::threshold);
  return {.places = count(concurrency_.free() * batch_size_) - count(lanes_.ready() + suspects),
          .capacity = concurrency_.capacity() * count(batch_size_),
          .bytes = bytes};
}

Task<> Dispatcher::run(std::vector<Delivery*> deliveries, Time started) {
  try {
    co_await handler_(deliveries);
  } catch (...) {
    const Error error = to_error(std::current_exception());
    log::error("{}: a run ended unexpectedly. {}", options_.label, error.describe());
    for (Delivery* delivery : deliveries) delivery->failure = error;
  }
  const Time now = loop_.now();
  concurrency_.ended(now - started, stuck_runs(now), now);
  poller_.consumed(deliveries.size());
  for (Delivery* delivery : deliveries) conclude(static_cast<Held&>(*delivery), now);
  wake();
}

void Dispatcher::conclude(Held& held, Time now) {
  held.stage = Held::Stage::waiting;
  if (held.came_back && (held.failure || !options_.auto_delete)) {
    ++(held.failure ? stats_.failed : stats_.succeeded);
    held.begin_again();
    lanes_.put_back(held);
  } else if (!held.failure) {
    breaker_.succeeded(held, now);
    report_outage(held);
    succeed(held, now);
  } else if (options_.outage_breaker && held.failure->is_outage() && held.lease->status() == Lease::Status::held) {
    breaker_.keep(held, now);
    report_outage(held);
  } else {
    fail(held, now);
  }
}

void Dispatcher::succeed(Held& held, Time now) {
  ++stats_.succeeded;
  const bool deletes = options_.auto_delete && held.lease->status() != Lease::Status::deleted;
  if (!deletes && held.lease->status() == Lease::Status::rescheduled) return leave_on_queue(held, std::nullopt, now);
  const bool group_goes_on = lanes_.advance(held);
  if (!deletes) return holdings_.let_go(held);
  // The last delete of a FIFO group unlocks it.
  holdings_.acknowledge(held, !held.ordered || group_goes_on);
}

void Dispatcher::fail(Held& held, Time now) {
  ++stats_.failed;
  std::optional<Duration> pause;
  if (options_.backoff) {
    pause = options_.backoff->after(held.message.system.receive_count.value_or(1));
  } else if (poller_.visibility_timeout() && *poller_.visibility_timeout() < LeaseClock::shortest) {
    pause = *poller_.visibility_timeout();
  }
  if (held.lease->status() != Lease::Status::held) pause.reset();
  // With no pause at all, a message that always fails would be a hot loop.
  if (pause) pause = std::max<Duration>(*pause, 1s);
  leave_on_queue(held, pause, now);
}

void Dispatcher::leave_on_queue(Held& held, std::optional<Duration> hidden_for, Time now) {
  // If those behind it came back with it every time, they would be dead-lettered with it, never having run.
  const Duration followers_hidden_for = hidden_for.value_or(held.lease->clock().remaining(now)) + head_start;
  for (Held* follower : lanes_.close(held)) {
    ++stats_.handed_back;
    holdings_.let_go(*follower, followers_hidden_for);
  }
  if (hidden_for) return holdings_.let_go(held, *hidden_for);
  holdings_.let_go(held);
}

void Dispatcher::report_outage(const Held& held) {
  if (breaker_.is_open() == outage_.has_value()) return;
  outage_ = held.failure;
  probes_allowed_ = 0;
  if (!outage_) return log::info("{}: the outage is over, and polling resumes", options_.label);
  ++stats_.outages;
  log::warn("{}: every message fails, so polling stops and they are kept until a probe succeeds. {}", options_.label,
            outage_->describe());
}

void Dispatcher::pause() {
  if (mode_ != Mode::active && mode_ != Mode::unstarted) return;
  mode_ = Mode::paused;
  pausing_.spawn(stop_intake(Time::max()));
}

void Dispatcher::resume() {
  if (mode_ != Mode::paused) return;
  pausing_.cancel();
  mode_ = Mode::active;
  wake();
}

Task<> Dispatcher::drain(Time deadline) {
  pausing_.cancel();
  mode_ = Mode::draining;
  const Time runs_end = deadline - std::clamp<Duration>((deadline - loop_.now()) / 5, 0s, 2s);
  co_await stop_intake(runs_end);

  for (Held* cut_short : holdings_.running()) lanes_.put_back(*cut_short);
  if (runs_.size() > 0)
    log::warn("{}: {} runs were stopped at the end of the grace period", options_.label, runs_.size());
  runs_.cancel();
  hand_back_waiting();
  co_await wait_until(deadline, [this] { return holdings_.unconfirmed() == 0; });
  if (holdings_.unconfirmed() > 0) {
    log::warn("{}: {} deletes or hand-backs were not confirmed in time; those messages may be delivered again",
              options_.label, holdings_.unconfirmed());
  }
  mode_ = Mode::stopped;
}

/// Ends the polls, then waits for the runs, and meanwhile hands back all else.
Task<> Dispatcher::stop_intake(Time deadline) {
  poller_.hold_back();
  if (!queue_.is_embedded()) {
    co_await wait_until(std::min(loop_.now() + last_call, deadline), [this] { return poller_.open() == 0; });
  }
  // In this order, or its own polls would receive what it hands back.
  poller_.cancel();
  hand_back_waiting();
  co_await wait_until(deadline, [this] { return runs_.size() == 0; });
  hand_back_waiting();
}

void Dispatcher::hand_back_waiting() {
  for (Suspect* suspect : breaker_.clear()) lanes_.put_back(static_cast<Held&>(*suspect));
  for (Held* held : lanes_.clear()) {
    ++stats_.handed_back;
    holdings_.let_go(*held, 0s);
  }
}

Task<> Dispatcher::wait_until(Time deadline, std::function<bool()> done) {
  Timer timer(loop_, [this] { turned_.notify_all(); });
  if (deadline != Time::max()) timer.start_at(deadline);
  while (!done() && loop_.now() < deadline) co_await turned_.wait();
}

ConsumerState Dispatcher::state() const {
  if (mode_ == Mode::stopped) return ConsumerState::stopped;
  if (mode_ == Mode::draining) return ConsumerState::draining;
  if (mode_ == Mode::paused) return ConsumerState::paused;
  if (poller_.error()) return ConsumerState::failing;
  if (outage_) return ConsumerState::outage;
  return poller_.has_answered() ? ConsumerState::polling : ConsumerState::starting;
}

ConsumerStats Dispatcher::stats() const {
  ConsumerStats stats = stats_;
  stats.state = state();
  stats.last_error = poller_.error() ? poller_.error() : outage_;
  stats.ready = mode_ < Mode::draining && poller_.is_healthy(loop_.now());
  stats.held = holdings_.size();
  stats.held_bytes = holdings_.bytes();
  stats.running = runs_.size();
  stats.concurrency = concurrency_.limit();
  stats.polls_in_flight = poller_.open();
  return stats;
}

}  // namespace millrace::delivery
