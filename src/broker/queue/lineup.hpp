#pragma once

#include <memory>
#include <string_view>
#include <unordered_map>

#include <boost/intrusive/set.hpp>

#include "broker/queue/block.hpp"

namespace millrace::broker {

/// A FIFO queue's message group, or a standard queue's tenant. Messages with no group id share the unnamed one.
struct Group {
  struct ByPosition {
    bool operator()(const Message& left, const Message& right) const { return left.position < right.position; }
  };
  /// The lowest is served first.
  using Rank = std::pair<std::uint64_t, std::uint64_t>;

  std::string name;
  /// All that name it, in whatever state.
  std::size_t members = 0;
  /// On a FIFO queue all of its messages; on a standard one those that are visible.
  boost::intrusive::multiset<Message, boost::intrusive::member_hook<Message, SetHook, &Message::in_group>,
                             boost::intrusive::compare<ByPosition>>
      messages;
  std::optional<Rank> rank;
  SetHook in_lineup;

  // For fair queues
  std::size_t in_flight = 0;
  double recent_work = 0;
  WallTime worked_at;
  bool noisy = false;
  ListHook in_idle;
};

/// Decides which of a queue's messages is delivered next.
class Lineup {
 public:
  /// Groups take turns, and each is locked while its oldest message is hidden.
  static std::unique_ptr<Lineup> fifo();
  /// Oldest first, but a tenant that takes more than its share waits for the quiet ones.
  static std::unique_ptr<Lineup> fair();
  virtual ~Lineup() = default;

  void join(Message& message, std::string_view group_name);
  /// Call it after each change of the message's state.
  void update(Message& message, Message::State before, WallTime now);
  virtual void advance(WallTime /*now*/) {}

  /// Null if none can be delivered.
  Message* first() { return ready_.empty() ? nullptr : &*ready_.begin()->messages.begin(); }
  /// The message that the same receive should take after this one, ahead of `first`, if there is one.
  virtual Message* follower(Message& /*message*/) { return nullptr; }

 protected:
  /// A group with no rank has nothing to deliver.
  void set_rank(Group& group, std::optional<Group::Rank> rank);
  static void enlist(Message& message);
  static void delist(Message& message);

 private:
  struct ByRank {
    bool operator()(const Group& left, const Group& right) const { return *left.rank < *right.rank; }
  };

  virtual void reorder(Message& message, Message::State before, WallTime now) = 0;

  /// Each key views its group's name.
  std::unordered_map<std::string_view, std::unique_ptr<Group>> groups_;
  boost::intrusive::multiset<Group, boost::intrusive::member_hook<Group, SetHook, &Group::in_lineup>,
                             boost::intrusive::compare<ByRank>>
      ready_;
};

}  // namespace millrace::broker
