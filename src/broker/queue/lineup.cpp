#include "broker/queue/lineup.hpp"

#include <cmath>

#include <boost/intrusive/list.hpp>

namespace millrace::broker {
namespace {

class FifoLineup final : public Lineup {
 public:
  Message* follower(Message& message) override {
    auto& messages = message.group->messages;
    const auto next = std::next(messages.iterator_to(message));
    return next != messages.end() && next->state == Message::State::visible ? &*next : nullptr;
  }

 private:
  void reorder(Message& message, Message::State before, WallTime /*now*/) override {
    if (before == Message::State::pending) enlist(message);
    if (message.state == Message::State::gone) delist(message);
    Group& group = *message.group;
    if (group.messages.empty() || group.messages.begin()->hidden()) {
      set_rank(group, std::nullopt);
    } else if (!group.rank) {
      set_rank(group, Group::Rank(0, ++turns_));
    }
  }

  std::uint64_t turns_ = 0;
};

class FairLineup final : public Lineup {
 public:
  void advance(WallTime now) override {
    while (!idle_.empty() && idle_.front().worked_at + memory <= now) {
      Group& group = idle_.front();
      idle_.pop_front();
      group.noisy = false;
      group.recent_work = 0;
      rerank(group);
    }
  }

 private:
  // A tenant is noisy with over a tenth of the messages in flight, or of recent processing time, once either is large.
  static constexpr double noisy_share = 0.1;
  static constexpr std::size_t least_noisy_in_flight = 30;
  static constexpr double least_noisy_seconds = 30;
  static constexpr Seconds memory = 5min;
  static constexpr Seconds work_half_life = 1min;

  void reorder(Message& message, Message::State before, WallTime now) override {
    Group& group = *message.group;
    if (before == Message::State::visible) delist(message);
    if (message.state == Message::State::visible) enlist(message);
    const bool started = message.state == Message::State::in_flight;
    const bool ended = before == Message::State::in_flight;
    in_flight_ = in_flight_ + started - ended;
    group.in_flight = group.in_flight + started - ended;
    if (ended && !started) record_work(message, now);
    if (started != ended && !group.name.empty()) judge(group);
    rerank(group);
  }

  static void add_work(double& total, WallTime& as_of, double seconds, WallTime now) {
    if (now > as_of) total *= std::exp2(-to_seconds(now - as_of) / to_seconds(work_half_life));
    total += seconds;
    as_of = now;
  }

  void record_work(const Message& message, WallTime now) {
    const double seconds = to_seconds(std::min(now, message.visible_at) - message.received_at);
    add_work(recent_work_, worked_at_, seconds, now);
    add_work(message.group->recent_work, message.group->worked_at, seconds, now);
  }

  void judge(Group& group) {
    const bool crowds = group.in_flight >= least_noisy_in_flight &&
                        static_cast<double>(group.in_flight) > noisy_share * static_cast<double>(in_flight_);
    const bool hogs = group.recent_work >= least_noisy_seconds && group.recent_work > noisy_share * recent_work_;
    group.noisy = group.noisy || crowds || hogs;
    group.in_idle.unlink();
    if (group.noisy && group.in_flight == 0) idle_.push_back(group);
  }

  void rerank(Group& group) {
    if (group.messages.empty()) {
      set_rank(group, std::nullopt);
    } else {
      set_rank(group, Group::Rank(group.noisy ? group.in_flight + 1 : 0, group.messages.begin()->position));
    }
  }

  std::size_t in_flight_ = 0;
  double recent_work_ = 0;
  WallTime worked_at_;
  /// Noisy tenants with nothing in flight, longest idle first.
  boost::intrusive::list<Group, boost::intrusive::member_hook<Group, ListHook, &Group::in_idle>,
                         boost::intrusive::constant_time_size<false>>
      idle_;
};

}  // namespace

std::unique_ptr<Lineup> Lineup::fifo() {
  return std::make_unique<FifoLineup>();
}

std::unique_ptr<Lineup> Lineup::fair() {
  return std::make_unique<FairLineup>();
}

void Lineup::join(Message& message, std::string_view group_name) {
  auto found = groups_.find(group_name);
  if (found == groups_.end()) {
    auto group = std::make_unique<Group>();
    group->name = group_name;
    const std::string_view key = group->name;
    found = groups_.emplace(key, std::move(group)).first;
  }
  message.group = found->second.get();
  ++message.group->members;
}

void Lineup::update(Message& message, Message::State before, WallTime now) {
  reorder(message, before, now);
  if (message.state != Message::State::gone) return;
  Group& group = *std::exchange(message.group, nullptr);
  if (--group.members == 0) groups_.erase(groups_.find(group.name));
}

void Lineup::set_rank(Group& group, std::optional<Group::Rank> rank) {
  if (rank == group.rank) return;
  if (group.rank) ready_.erase(ready_.iterator_to(group));
  group.rank = rank;
  if (rank) ready_.insert(ready_.end(), group);
}

void Lineup::enlist(Message& message) {
  // Most belong at the end, where the hint makes it cost nothing.
  message.group->messages.insert(message.group->messages.end(), message);
}

void Lineup::delist(Message& message) {
  message.group->messages.erase(message.group->messages.iterator_to(message));
}

}  // namespace millrace::broker
