#pragma once

#include <deque>
#include <list>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace millrace::delivery {

/// The messages that wait to start. Of each group only the first is ready, and the group stays shut until that one is
/// over. A Message names its group by `group()`; with an empty one it is always ready.
template <class Message>
class Lanes {
 public:
  void add(Message& message) {
    if (!message.group().empty()) {
      const auto [lane, first] = behind_.try_emplace(message.group());
      if (!first) return lane->second.push_back(&message);
    }
    ready_.push_back(&message);
  }

  std::size_t ready() const { return ready_.size(); }
  const Message& next() const { return *ready_.front(); }

  Message& take() {
    Message& message = *ready_.front();
    ready_.pop_front();
    return message;
  }

  /// For a message that was taken, and is to run again.
  void put_back(Message& message) { ready_.push_front(&message); }

  /// The message succeeded. True if another of its group is now ready.
  bool advance(const Message& message) {
    if (message.group().empty()) return false;
    const auto lane = behind_.find(message.group());
    if (lane->second.empty()) {
      behind_.erase(lane);
      return false;
    }
    ready_.push_back(lane->second.front());
    lane->second.pop_front();
    return true;
  }

  /// The message did not succeed. Gives those behind it, which must not start.
  std::list<Message*> close(const Message& message) {
    if (message.group().empty()) return {};
    return std::move(behind_.extract(message.group()).mapped());
  }

  /// Removes all that waits, each group's in order.
  std::vector<Message*> clear() {
    std::vector<Message*> all(ready_.begin(), ready_.end());
    for (auto& [group, lane] : behind_) {
      all.insert(all.end(), lane.begin(), lane.end());
      lane.clear();
    }
    for (const Message* first : std::exchange(ready_, {})) behind_.erase(first->group());
    return all;
  }

 private:
  std::deque<Message*> ready_;
  /// Has a group for as long as one of its messages is ready or taken.
  std::unordered_map<std::string, std::list<Message*>> behind_;
};

}  // namespace millrace::delivery
