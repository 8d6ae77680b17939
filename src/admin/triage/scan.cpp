#include "admin/triage/scan.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/log.hpp"
#include "base/task_group.hpp"
#include "base/text.hpp"
#include "broker/settings.hpp"
#include "delivery/lease.hpp"
#include "sqs/limits.hpp"

namespace millrace::admin {
namespace {

class PeekingScan final : public Scan {
 public:
  PeekingScan(QueueAccess queue, broker::Position from, std::size_t total)
      : Scan(total), queue_(std::move(queue)), next_(from), left_(total) {}

  Task<std::vector<Found>> next(std::size_t most) override {
    if (!resume_at()) co_return {};
    const broker::PeekRequest request{queue_.url, *next_, std::min(most, left_)};
    broker::PeekPage page = co_await queue_.inspector->peek(request);
    next_ = page.next;
    left_ -= std::min(left_, page.messages.size());
    co_return std::move(page.messages);
  }

  Task<> remove(std::span<const Found> messages) override {
    if (!messages.empty()) co_await queue_.inspector->remove(queue_.url, positions_of(messages));
  }

  std::optional<broker::Position> resume_at() const override { return left_ > 0 ? next_ : std::nullopt; }

 private:
  QueueAccess queue_;
  std::optional<broker::Position> next_;
  /// Or a busy queue would never end.
  std::size_t left_;
};

class ReceivingScan final : public Scan {
 public:
  ReceivingScan(const QueueAccess& queue, std::size_t total)
      : Scan(total),
        loop_(queue.loop),
        url_(queue.url),
        started_(loop_.wall_time()),
        queue_(loop_, queue.api, {.name = queue.name(), .url = url_}) {}

  Task<std::vector<Found>> next(std::size_t most) override {
    most = std::min(most, most_held - held_.size());
    std::vector<Found> found;
    if (most == 0 || overtaken_) co_return found;
    std::vector<Task<>> polls;
    for (std::size_t asked = 0; asked < most && polls.size() < width_; asked += sqs::max_batch_entries) {
      polls.push_back(poll(most - asked, 0s, found));
    }
    co_await when_all(loop_, std::move(polls));
    // A short poll asks only some of SQS's servers, so it takes a long one to show that nothing is left.
    if (found.empty()) co_await poll(most, 1s, found);
    width_ = std::min(found.size() / 5 + 1, most_polls);
    seen_ += found.size();
    // The count is approximate, so the scan goes on past it until new arrivals show that it has caught up.
    overtaken_ = seen_ >= total() &&
                 std::ranges::any_of(found, [this](const Found& one) { return one.message.system.sent_at > started_; });
    co_return found;
  }

  Task<> remove(std::span<const Found> messages) override {
    std::vector<Future<>> deletions;
    deletions.reserve(messages.size());
    for (const Found& one : messages) {
      deletions.push_back(queue_.delete_message(held_.at(one.message.message_id).receipt_handle()));
      held_.erase(one.message.message_id);
    }
    for (Future<>& deletion : deletions) co_await deletion;
  }

  Task<> finish() override {
    std::vector<Future<>> releases;
    releases.reserve(held_.size());
    for (const auto& [id, lease] : held_) releases.push_back(queue_.change_visibility(lease.receipt_handle(), 0s));
    held_.clear();
    for (Future<>& release : releases) {
      const Result<void> result = co_await attempt(std::move(release));
      if (result.ok()) continue;
      log::warn("a message could not be handed back, and stays hidden for up to {}: {}", format_duration(hiding_time),
                result.error().describe());
    }
  }

  std::size_t unreached() const override {
    const bool blocked = held_.size() == most_held || (queue_.is_fifo() && !held_.empty());
    return blocked && total() > seen_ ? total() - seen_ : 0;
  }

 private:
  /// Leases renew it, so it is only how long a killed scan leaves messages hidden.
  static constexpr Seconds hiding_time = 60s;
  static constexpr std::size_t most_polls = 32;

  Task<> poll(std::size_t most, Seconds wait, std::vector<Found>& found) {
    const sqs::ReceiveRequest request{
        url_, std::min(most, sqs::max_batch_entries), hiding_time.count(), wait.count(), {"All"}, {"All"}};
    for (sqs::ReceivedMessage& message : co_await queue_.api().receive(request)) {
      // SQS may deliver a message twice, and then only its later handle counts.
      const bool repeat = held_.erase(message.message_id) > 0;
      held_.try_emplace(message.message_id, queue_, std::exchange(message.receipt_handle, {}), hiding_time);
      if (!repeat) found.push_back({.message = std::move(message)});
    }
  }

  Loop& loop_;
  std::string url_;
  WallTime started_;
  delivery::Queue queue_;
  /// By message id.
  std::unordered_map<std::string, delivery::Lease> held_;
  /// How many polls go side by side. It doubles while they come back full.
  std::size_t width_ = 1;
  std::size_t seen_ = 0;
  bool overtaken_ = false;
};

}  // namespace

broker::Depth depth_in(const sqs::StringMap& attributes) {
  const auto count = [&attributes](std::string_view name) {
    return parse_number<std::size_t>(broker::value_of(attributes, name)).value_or(0);
  };
  return {count("ApproximateNumberOfMessages"), count("ApproximateNumberOfMessagesNotVisible"),
          count("ApproximateNumberOfMessagesDelayed")};
}

Inspector::Positions positions_of(std::span<const Found> messages) {
  Inspector::Positions positions(messages.size());
  std::ranges::transform(messages, positions.begin(), &Found::position);
  return positions;
}

Task<std::unique_ptr<Scan>> Scan::start(QueueAccess queue, broker::Position from) {
  const std::vector<std::string> all{"All"};
  const broker::Depth depth = depth_in(co_await queue.api.get_queue_attributes(queue.url, all));
  if (queue.inspector == nullptr) co_return std::make_unique<ReceivingScan>(queue, depth.visible);
  co_return std::make_unique<PeekingScan>(std::move(queue), from, depth.total());
}

}  // namespace millrace::admin
