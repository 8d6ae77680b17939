#include <algorithm>

#include <gtest/gtest.h>

#include "broker/queue/queue.hpp"

namespace millrace::broker {
namespace {

constexpr Seconds model_retention = 60s;

/// A queue as the plainest code would have it: one list, searched from the start for everything.
struct Model {
  struct Entry {
    Position position;
    std::string group;
    WallTime retained_from;
    WallTime visible_at;
    std::uint32_t receive_count = 0;
  };

  /// The groups whose oldest message is visible, or on a standard queue only that of the oldest visible message.
  std::vector<Position> could_come_first(bool fifo, WallTime now) const {
    std::vector<Position> positions;
    std::vector<std::string> seen;
    for (const Entry& entry : entries) {
      const bool blocked = fifo ? std::ranges::count(seen, entry.group) > 0 : !positions.empty();
      if (!blocked && entry.visible_at <= now) positions.push_back(entry.position);
      seen.push_back(entry.group);
    }
    return positions;
  }

  std::optional<Position> visible_follower(const Entry& last, WallTime now) const {
    for (const Entry& entry : entries) {
      if (entry.position <= last.position || entry.group != last.group) continue;
      return entry.visible_at <= now ? std::optional(entry.position) : std::nullopt;
    }
    return std::nullopt;
  }

  Depth depth(WallTime now) const {
    Depth depth;
    for (const Entry& entry : entries) {
      ++(entry.visible_at <= now ? depth.visible : entry.receive_count > 0 ? depth.in_flight : depth.delayed);
    }
    return depth;
  }

  std::vector<Entry> entries;
};

class AgainstAModel : public testing::TestWithParam<bool>, BlockObserver {
 protected:
  void play(std::uint64_t seed) {
    random_.emplace(seed);
    queue_.emplace(1, GetParam(), 1, static_cast<BlockObserver&>(*this));
    model_ = {};
    unpublished_.clear();
    for (int step = 0; step < 300 && !HasFailure(); ++step) {
      now_ += std::chrono::milliseconds(below(4) == 0 ? below(4000) : 0);
      advance();
      act();
      advance();
      compare();
    }
  }

 private:
  void block_changed(Block& /*block*/) override {}
  void block_ended(Block& /*block*/, End /*end*/) override {}
  std::size_t below(std::size_t limit) { return random_->next() % limit; }

  void advance() {
    queue_->advance(now_, model_retention);
    std::erase_if(model_.entries,
                  [&](const Model::Entry& entry) { return entry.retained_from + model_retention <= now_; });
  }

  void act() {
    const std::size_t choice = below(100);
    if (choice < 20) {
      add();
    } else if (choice < 35) {
      queue_->publish(queue_->seal(), now_);
      for (Model::Entry& entry : std::exchange(unpublished_, {})) model_.entries.push_back(std::move(entry));
    } else if (choice < 55) {
      receive();
    } else if (choice < 99) {
      acknowledge();
    } else {
      queue_->clear();
      model_.entries.clear();
      unpublished_.clear();
    }
  }

  void add() {
    const std::size_t count = 1 + below(10);
    queue_->expect(count, 100);
    for (std::size_t i = 0; i < count; ++i) {
      // Some arrive old, as dead letters do.
      const Progress progress{.retained_from = now_ - Seconds(below(3) == 0 ? below(70) : 0),
                              .visible_at = now_ + Seconds(below(3) == 0 ? below(10) : 0)};
      const std::string group = GetParam() ? std::to_string(below(5)) : "";
      unpublished_.push_back({queue_->add(progress, group, {}), group, progress.retained_from, progress.visible_at});
    }
  }

  void receive() {
    const Seconds timeout(1 + below(20));
    std::size_t wanted = 1 + below(10);
    std::optional<Position> follower;
    queue_->serve([&](Message& message) {
      const std::vector<Position> allowed =
          follower ? std::vector{*follower} : model_.could_come_first(GetParam(), now_);
      EXPECT_EQ(std::ranges::count(allowed, message.position), 1);
      if (HasFailure()) return Queue::Verdict::stop;
      Model::Entry& entry = *std::ranges::find(model_.entries, message.position, &Model::Entry::position);
      entry.visible_at = now_ + timeout;
      queue_->deliver(message, now_, timeout);
      EXPECT_EQ(message.receive_count, ++entry.receive_count);
      if (GetParam()) follower = model_.visible_follower(entry, now_);
      return --wanted == 0 ? Queue::Verdict::stop : Queue::Verdict::go_on;
    });
    EXPECT_TRUE(wanted == 0 || (!follower && model_.could_come_first(GetParam(), now_).empty()));
  }

  void acknowledge() {
    if (model_.entries.empty()) return;
    const auto entry = model_.entries.begin() + static_cast<std::ptrdiff_t>(below(model_.entries.size()));
    Message* message = queue_->find(entry->position);
    ASSERT_NE(message, nullptr);
    if (entry->receive_count > 0 && below(2) == 0) {
      entry->visible_at = now_ + Seconds(below(3) * 5);
      queue_->hide(*message, now_, entry->visible_at);
    } else {
      queue_->remove(*message, now_);
      EXPECT_EQ(queue_->find(entry->position), nullptr);
      model_.entries.erase(entry);
    }
  }

  void compare() {
    EXPECT_EQ(queue_->depth(), model_.depth(now_));
    EXPECT_EQ(queue_->can_serve(), !model_.could_come_first(GetParam(), now_).empty());
    std::optional<WallTime> oldest;
    Position from = 0;
    for (const Model::Entry& entry : model_.entries) {
      oldest = std::min(oldest.value_or(WallTime::max()), entry.retained_from);
      const Message* message = queue_->find_from(std::exchange(from, entry.position + 1));
      ASSERT_TRUE(message != nullptr && message->position == entry.position);
    }
    EXPECT_EQ(queue_->find_from(from), nullptr);
    EXPECT_TRUE(queue_->oldest() == oldest);
  }

  std::optional<Random> random_;
  WallTime now_{1000h};
  std::optional<Queue> queue_;
  Model model_;
  std::vector<Model::Entry> unpublished_;
};

TEST_P(AgainstAModel, TheQueueAgrees) {
  for (std::uint64_t seed = 1; seed <= 30 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    play(seed);
  }
}

INSTANTIATE_TEST_SUITE_P(StandardAndFifo, AgainstAModel, testing::Bool());

}  // namespace
}  // namespace millrace::broker
