#include "delivery/poller.hpp"

#include "base/log.hpp"
#include "delivery/lease_clock.hpp"

namespace millrace::delivery {

std::size_t footprint(const sqs::ReceivedMessage& message) {
  constexpr std::size_t bookkeeping = 1024;
  return sqs::message_size(message.body, message.attributes) + bookkeeping;
}

Poller::Poller(Loop& loop, Queue& queue, const ConsumerOptions& options, Receiver receiver)
    : loop_(loop),
      queue_(queue),
      options_(options),
      receiver_(std::move(receiver)),
      control_({options.max_messages, options.wait_time, options.rate, !queue.is_embedded()}, loop.now()),
      visibility_timeout_(options.visibility_timeout),
      lag_probe_(loop, [this] { measure_lag(); }),
      polls_(loop) {}

std::optional<Time> Poller::supply(Demand demand, Time now) {
  held_back_ = false;
  // All are decided first, since a poll that is answered at once changes the demand.
  std::vector<Poll> polls;
  while (const std::optional<Poll> poll = control_.next(demand, now)) polls.push_back(*poll);
  if (!polls.empty() && polls_.size() == 0) last_activity_ = now;
  for (const Poll& poll : polls) polls_.spawn(run(poll));
  if (!lag_probe_.running() && control_.open() > PollControl::few_polls) {
    lag_probe_due_ = now;
    measure_lag();
  }
  return control_.due();
}

void Poller::measure_lag() {
  constexpr Duration interval = 2ms;
  const Time now = loop_.now();
  control_.note_lag(now - lag_probe_due_, now);
  lag_probe_due_ = now + interval;
  // The next `supply` starts it again, so polls that only wait cost nothing.
  if (last_activity_ + 50 * interval > now) lag_probe_.start_at(lag_probe_due_);
}

void Poller::cancel() {
  polls_.cancel();
  control_.all_cancelled();
}

bool Poller::is_healthy(Time now) const {
  const bool overdue = open() > 0 && now > last_activity_ + options_.wait_time + 15s;
  return has_answered_ && !error_ && !overdue;
}

Task<> Poller::run(Poll poll) {
  Result<std::vector<sqs::ReceivedMessage>> reply = co_await attempt(receive(poll));
  const std::optional<Seconds> timeout = lease_length();
  last_activity_ = loop_.now();
  std::vector<sqs::ReceivedMessage> messages;
  if (reply.ok()) {
    messages = std::move(reply.value());
    std::size_t bytes = 0;
    for (const sqs::ReceivedMessage& message : messages) bytes += footprint(message);
    if (lag_probe_.running()) control_.note_lag(last_activity_ - lag_probe_due_, last_activity_);
    control_.answered(poll, messages.size(), bytes, last_activity_);
    has_answered_ = true;
    if (error_) recovered();
  } else {
    control_.failed(poll, last_activity_, loop_.random());
    error_ = reply.error();
    log::warn("{}: cannot receive from {}, and will keep trying. {}", options_.label, queue_.name(),
              error_->describe());
  }
  receiver_(messages, timeout);
}

Task<std::vector<sqs::ReceivedMessage>> Poller::receive(Poll poll) {
  if (url_.empty()) co_await learn_queue();
  if (held_back_) co_return {};
  sqs::ReceiveRequest request{.queue_url = url_,
                              .max_messages = poll.messages,
                              .wait_seconds = static_cast<int>(poll.wait.count()),
                              .attribute_names = {"All"},
                              .system_attribute_names = {"All"}};
  // Stated even when it is the queue's own, so that leases stay right if somebody changes that.
  if (const std::optional<Seconds> length = lease_length()) {
    request.visibility_timeout_seconds = static_cast<int>(length->count());
  }
  // With it, the retry of a call whose reply was lost gets the same messages, and their groups do not stall.
  if (queue_.is_fifo() && !queue_.is_embedded()) request.attempt_id = format_uuid(loop_.random().uuid());
  co_return co_await queue_.api().receive(request);
}

Task<> Poller::learn_queue() {
  if (!options_.visibility_timeout) visibility_timeout_ = (co_await queue_.traits()).visibility_timeout;
  url_ = co_await queue_.url();
}

std::optional<Seconds> Poller::lease_length() const {
  if (!visibility_timeout_) return std::nullopt;
  return std::max(*visibility_timeout_, LeaseClock::shortest);
}

void Poller::recovered() {
  if (!error_->is_outage()) {
    log::info("{}: receiving from {} again", options_.label, queue_.name());
    // The queue may be a new one, or may now tell its settings.
    queue_.forget_traits();
    url_.clear();
  }
  error_.reset();
}

}  // namespace millrace::delivery
