#include "base/log.hpp"
#include "broker/parts.hpp"
#include "broker/presentation.hpp"
#include "broker/transfer.hpp"
#include "sqs/errors.hpp"
#include "sqs/validation.hpp"

namespace millrace::broker {
namespace {

void check_range(std::optional<int> value, std::int64_t lowest, std::int64_t highest, std::string_view parameter,
                 std::string_view reason) {
  if (value && (*value < lowest || *value > highest)) {
    throw sqs::invalid_parameter(std::to_string(*value), parameter, reason);
  }
}

void check_receive(const sqs::ReceiveRequest& request, bool fifo) {
  check_range(request.max_messages, 1, sqs::max_batch_entries, "MaxNumberOfMessages",
              "Must be between 1 and 10, if provided.");
  check_range(request.wait_seconds, 0, sqs::max_wait_time.count(), "WaitTimeSeconds",
              "Must be >= 0 and <= 20, if provided.");
  check_range(request.visibility_timeout_seconds, 0, sqs::max_visibility_timeout.count(), "VisibilityTimeout",
              "Must be between 0 and 43200, if provided.");
  if (!fifo || !request.attempt_id) return;
  if (const auto error = sqs::check_id(*request.attempt_id, "ReceiveRequestAttemptId", sqs::Wording::aws)) {
    throw Error(*error);
  }
}

/// One look at a queue on behalf of a receive.
class Look {
 public:
  Look(const Registry& queues, HostedQueue& queue, const sqs::ReceiveRequest& request)
      : queues_(queues),
        queue_(queue),
        request_(request),
        presenter_(request.attribute_names, request.system_attribute_names, queues.options.account,
                   queue.settings().fifo),
        timeout_(request.visibility_timeout_seconds.value_or(queue.settings().visibility_timeout.count())),
        now_(queue.catch_up()) {}

  std::vector<sqs::ReceivedMessage> take() {
    if (repeatable()) repeat_attempt();
    if (taken_.empty() && !queue_.at_in_flight_limit()) {
      queue_.messages.serve([this](Message& message) { return consider(message); });
      queue_.stats.received += taken_.size();
      if (repeatable() && !taken_.empty()) queue_.attempts.record(*request_.attempt_id, std::move(receipts_), now_);
    }
    queue_.settle();
    return std::move(taken_);
  }

  /// A standard queue ignores an attempt id.
  bool repeatable() const { return queue_.settings().fifo && request_.attempt_id; }
  bool moved_dead_letters() const { return !moves_.untouched(); }

 private:
  void repeat_attempt() {
    for (Message* message : queue_.attempts.repeat(*request_.attempt_id, now_)) {
      queue_.messages.hide(*message, now_, now_ + timeout_);
      hand_over(*message);
    }
  }

  Queue::Verdict consider(Message& message) {
    if (!try_dead_letter(message)) {
      queue_.messages.deliver(message, now_, timeout_);
      // The rest of a FIFO group must not overtake a message that cannot be read.
      if (!hand_over(message) && queue_.settings().fifo) return Queue::Verdict::stop;
    }
    const bool enough = std::ssize(taken_) == request_.max_messages.value_or(1) || moves_.spent();
    return enough ? Queue::Verdict::stop : Queue::Verdict::go_on;
  }

  /// A message that cannot be moved is delivered again instead, which loses nothing and blocks nobody.
  bool try_dead_letter(Message& message) {
    const std::optional<RedrivePolicy>& policy = queue_.settings().redrive;
    // Each queue delivers a message at least once, or two that name each other would pass it to and fro for ever.
    if (!policy || message.receive_count < policy->max_receive_count || message.received_at == not_yet) return false;
    HostedQueue* target = queues_.with_arn(policy->target_arn);
    if (target == nullptr) return false;
    try {
      moves_.spend(dead_letter(queues_, queue_, message, *target, now_));
      return true;
    } catch (const Error& error) {
      log::warn("queue {}: a message could not be dead-lettered: {}", queue_.definition.name, error.describe());
      return false;
    }
  }

  /// A damaged message stays hidden, and does not keep the sound ones from being delivered.
  bool hand_over(const Message& message) {
    try {
      taken_.reserve(request_.max_messages.value_or(1));
      taken_.push_back(presenter_.present(message, queue_.content_of(message)));
    } catch (const Error& error) {
      log::error("queue {}: a message could not be read: {}", queue_.definition.name, error.describe());
      return false;
    }
    taken_.back().receipt_handle = encode_handle(queue_.definition.id, Receipt::of(message));
    if (repeatable()) receipts_.push_back(Receipt::of(message));
    return true;
  }

  const Registry& queues_;
  HostedQueue& queue_;
  const sqs::ReceiveRequest& request_;
  Presenter presenter_;
  Seconds timeout_;
  WallTime now_;
  TransferBudget moves_;
  std::vector<sqs::ReceivedMessage> taken_;
  std::vector<Receipt> receipts_;
};

/// Shows the messages again if their receive is cancelled while it waits for the disk: nobody will ever have them.
class Undelivered {
 public:
  Undelivered(HostedQueue& queue, std::span<const sqs::ReceivedMessage> messages)
      : queue_(queue), messages_(messages) {}
  Undelivered(const Undelivered&) = delete;
  Undelivered& operator=(const Undelivered&) = delete;
  ~Undelivered() {
    // After a failed commit they stay hidden, or a bad disk would use up their receives in no time.
    if (messages_.empty() || queue_.deleted() || std::uncaught_exceptions() > 0) return;
    const WallTime now = queue_.catch_up();
    for (const sqs::ReceivedMessage& received : messages_) {
      const Receipt receipt = *decode_handle(queue_.definition.id, received.receipt_handle);
      Message* message = queue_.messages.find(receipt.position);
      if (message != nullptr && receipt.is_current(*message)) queue_.messages.hide(*message, now, now);
    }
    queue_.settle();
  }

  void dismiss() { messages_ = {}; }

 private:
  HostedQueue& queue_;
  std::span<const sqs::ReceivedMessage> messages_;
};

}  // namespace

Task<std::vector<sqs::ReceivedMessage>> Broker::receive(const sqs::ReceiveRequest& request) {
  Registry& queues = parts_->queues;
  // A poll holds the queue itself, and not its name, which another queue may take over.
  const std::shared_ptr<HostedQueue> queue = queues.at(request.queue_url).shared_from_this();
  check_receive(request, queue->settings().fifo);
  const Seconds wait(request.wait_seconds.value_or(queue->settings().wait_time.count()));
  queue->catch_up();
  if (wait == 0s && !queue->settings().fifo && queue->at_in_flight_limit()) {
    throw sqs::make_error("OverLimit", "The maximum number of in flight messages is reached.");
  }

  std::optional<HostedQueue::Poll> poll;
  while (!queue->deleted()) {
    Look look(queues, *queue, request);
    std::vector<sqs::ReceivedMessage> messages = look.take();
    Undelivered undelivered(*queue, messages);
    // Its caller will ask for the same ones again.
    if (look.repeatable()) undelivered.dismiss();
    if (look.moved_dead_letters()) {
      // They are in their new queue by the time of the reply. The journal reports a failing disk, and receives go on.
      co_await attempt(queues.synced());
    } else if (!messages.empty()) {
      co_await queues.journal().commit(Journal::Durability::written);
    }
    undelivered.dismiss();
    if (!messages.empty() || wait == 0s || parts_->polls_ended || (poll && poll->timed_out())) co_return messages;
    if (!poll) poll.emplace(*queue, wait);
    co_await *poll;
  }
  co_return {};
}

}  // namespace millrace::broker
