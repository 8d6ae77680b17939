#pragma once

#include <functional>
#include <map>

#include "broker/queue/content.hpp"
#include "broker/queue/lineup.hpp"

namespace millrace::broker {

/// Which messages a queue holds, which are hidden, and which comes next: a state machine with no clock and no I/O.
///
/// Call `advance` with the time before anything else that happens at that time. A reference to a message is good
/// until that message is removed.
class Queue {
 public:
  /// What `serve`'s caller did with the message that it was offered.
  enum class Verdict { go_on, stop };

  Queue(QueueId id, bool fifo, Position next_position, BlockObserver& observer);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  // A message arrives in three steps, so that none is delivered before it is on disk.
  /// Keeps the next `count` messages, of about `bytes` in all, in one block.
  void expect(std::size_t count, std::size_t bytes);
  Position add(Progress progress, std::string_view group, const Content& content);
  /// Ends the block that is being filled, and gives the position to pass to `publish`.
  Position seal();
  /// Lets the messages before `end` be counted and delivered.
  void publish(Position end, WallTime now);

  /// A stored block's messages; those that are gone have no progress.
  struct Stored {
    std::optional<Progress> progress;
    std::string_view group;
  };
  /// Puts back a stored block, behind those restored before it. It still has to be published.
  Block& restore(Position first, const std::vector<Stored>& messages);

  /// Ends the delays and timeouts that have run out, and drops what has outlived `retention`.
  void advance(WallTime now, Seconds retention);
  std::optional<WallTime> next_reveal() const;
  /// The earliest `retained_from`.
  std::optional<WallTime> oldest();

  bool can_serve() const { return lineup_->first() != nullptr; }
  /// Offers deliverable messages in order. `take` must `deliver` or `remove` each one, unless it says to stop.
  void serve(const std::function<Verdict(Message&)>& take);
  void deliver(Message& message, WallTime now, Seconds timeout);
  /// Puts a message that has been delivered in flight until `until`, which may be now.
  void hide(Message& message, WallTime now, WallTime until);
  void remove(Message& message, WallTime now) { erase(message, now, BlockObserver::End::deleted); }
  /// Ends each running delay at `delay` after the message's arrival.
  void change_delays(Seconds delay, WallTime now);
  /// Drops everything, even what is not yet published.
  void clear();

  /// Null if it is gone, or not yet published.
  Message* find(Position position);
  /// The first at or after `position`.
  Message* find_from(Position position);
  Position next_position() const { return next_position_; }
  const Depth& depth() const { return depth_; }
  std::uint64_t expired() const { return expired_; }

 private:
  struct ByVisibleAt {
    bool operator()(const Message& left, const Message& right) const { return left.visible_at < right.visible_at; }
  };
  struct ByOldest {
    bool operator()(const Block& left, const Block& right) const { return left.oldest < right.oldest; }
  };

  Block& start_block(Position first);
  Message& append(Block& block, Position position);
  void set_state(Message& message, Message::State state, WallTime now);
  void retime(Message& message, Message::State state, WallTime now, WallTime until);
  void erase(Message& message, WallTime now, BlockObserver::End end);
  std::size_t* counter_of(Message::State state);
  void file_by_age(Block& block);
  /// The message that has been retained longest. There must be one.
  Message& eldest();

  QueueId id_;
  bool fifo_;
  BlockObserver& observer_;
  Position next_position_;
  Position published_ = 0;
  Depth depth_;
  std::uint64_t expired_ = 0;

  /// By the position of the first message.
  std::map<Position, Block> blocks_;
  Block* filling_ = nullptr;
  std::size_t expected_count_ = 0;
  std::size_t expected_bytes_ = 0;

  std::unique_ptr<Lineup> lineup_;
  boost::intrusive::multiset<Message, boost::intrusive::member_hook<Message, SetHook, &Message::in_hidden>,
                             boost::intrusive::compare<ByVisibleAt>>
      hidden_;
  /// Dead letters keep their age, so the order of arrival is not the order of expiry.
  boost::intrusive::multiset<Block, boost::intrusive::member_hook<Block, SetHook, &Block::by_age>,
                             boost::intrusive::compare<ByOldest>>
      by_age_;
};

}  // namespace millrace::broker
