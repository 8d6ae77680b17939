#include <algorithm>

#include "broker/parts.hpp"
#include "broker/presentation.hpp"
#include "broker/transfer.hpp"

namespace millrace::broker {
namespace {

constexpr std::size_t most_peeked = 1000;
constexpr std::size_t most_peeked_bytes = std::size_t{8} << 20U;

MessageState public_state(const Message& message) {
  if (!message.hidden()) return MessageState::visible;
  return message.state == Message::State::delayed ? MessageState::delayed : MessageState::in_flight;
}

/// Applies `take`, which removes a message and gives the bytes that it moved, to those that are still there.
Task<std::size_t> take_peeked(const Registry& queues, std::shared_ptr<HostedQueue> queue,
                              std::vector<Position> positions, std::function<std::size_t(Message&, WallTime)> take) {
  // A FIFO group keeps its order, in whatever order its messages were picked.
  std::ranges::sort(positions);
  std::size_t taken = 0;
  for (auto next = positions.begin(); next != positions.end();) {
    const WallTime now = queue->catch_up();
    for (TransferBudget budget; next != positions.end() && !budget.spent(); ++next) {
      if (Message* message = queue->messages.find(*next)) {
        budget.spend(take(*message, now));
        queue->settle();
        ++taken;
      }
    }
    co_await queues.synced();
  }
  co_return taken;
}

}  // namespace

PeekPage Broker::peek(const PeekRequest& request) {
  HostedQueue& queue = parts_->queues.at(request.queue_url);
  queue.catch_up();
  queue.settle();
  const std::vector<std::string> all{"All"};
  const Presenter presenter(all, all, options().account, queue.settings().fifo);
  const std::size_t limit = std::clamp<std::size_t>(request.limit, 1, most_peeked);

  PeekPage page;
  std::size_t bytes = 0;
  const Message* message = queue.messages.find_from(request.from);
  while (message != nullptr && page.messages.size() < limit && bytes < most_peeked_bytes) {
    const HeldContent content = queue.content_of(*message);
    bytes += content.encoded_size();
    page.messages.push_back({.position = message->position,
                             .state = public_state(*message),
                             .visible_at = message->hidden() ? std::optional(message->visible_at) : std::nullopt,
                             .message = presenter.present(*message, content)});
    PeekedMessage& peeked = page.messages.back();
    if (parts_->failure_of) peeked.failure = parts_->failure_of(peeked.message.message_id);
    message = queue.messages.find_from(message->position + 1);
  }
  if (message != nullptr) page.next = message->position;
  return page;
}

void Broker::explain_failures_with(FailureLookup lookup) {
  parts_->failure_of = std::move(lookup);
}

Task<std::size_t> Broker::remove_peeked(std::string queue_url, std::vector<Position> positions) {
  HostedQueue& queue = parts_->queues.at(queue_url);
  const auto remove = [&queue](Message& message, WallTime now) {
    queue.messages.remove(message, now);
    ++queue.stats.deleted;
    return std::size_t{0};
  };
  co_return co_await take_peeked(parts_->queues, queue.shared_from_this(), std::move(positions), remove);
}

Task<std::size_t> Broker::redrive_peeked(std::string queue_url, std::vector<Position> positions,
                                         std::string destination_url) {
  const Registry& queues = parts_->queues;
  HostedQueue& source = queues.at(queue_url);
  const HostedQueue& destination = queues.at(destination_url);
  require_same_type(source, destination);
  const std::string destination_arn = queues.arn_of(destination);
  const auto move = [&](Message& message, WallTime now) {
    return redrive(queues, source, message, destination_arn, now);
  };
  co_return co_await take_peeked(queues, source.shared_from_this(), std::move(positions), move);
}

std::vector<QueueSummary> Broker::summaries() {
  const Registry& queues = parts_->queues;
  std::vector<QueueSummary> summaries;
  summaries.reserve(queues.all().size());
  for (const auto& [name, queue] : queues.all()) {
    const WallTime now = queue->catch_up();
    queue->settle();
    const std::optional<WallTime> oldest = queue->messages.oldest();
    const std::optional<RedrivePolicy>& policy = queue->settings().redrive;
    summaries.push_back({.name = name,
                         .url = queues.url_of(*queue),
                         .arn = queues.arn_of(*queue),
                         .fifo = queue->settings().fifo,
                         .depth = queue->messages.depth(),
                         .oldest_age = oldest ? std::optional<Duration>(now - *oldest) : std::nullopt,
                         .dead_letter_queue = std::string(policy ? name_in_arn(policy->target_arn) : ""),
                         .waiting_polls = queue->waiting_polls(),
                         .stats = queue->stats});
    summaries.back().stats.expired = queue->messages.expired();
  }
  return summaries;
}

}  // namespace millrace::broker
