#pragma once

#include <algorithm>
#include <cstddef>

#include "base/time.hpp"

namespace millrace::delivery {

/// Close to SQS, a steady trickle arrives one message to a poll, and each then costs a send and a delete of its own.
/// This spaces such polls out so that they bring several, for as long as that works: it does not when the sender
/// waits for each message to get through.
class Gatherer {
 public:
  static constexpr Duration spacing = 20ms;

  /// For each poll that came back neither empty nor full. True if the next should keep the spacing.
  bool should_space(std::size_t messages, Time now) {
    if (credit_ > 0) return judge(messages);
    if (polls_++ == 0) began_ = now;
    messages_ += messages;
    if (polls_ < polls_to_watch_) return false;
    const bool frequent = now - began_ < polls_ * spacing * 3 / 4;
    const bool trickle = now - began_ > static_cast<int>(messages_) * spacing / 10;
    credit_ = frequent && trickle ? 1 : 0;
    polls_ = 0;
    messages_ = 0;
    return credit_ > 0;
  }

 private:
  static constexpr int most_credit = 4;
  static constexpr int least_to_watch = 32;
  static constexpr int most_to_watch = 512;

  bool judge(std::size_t messages) {
    credit_ = std::min(credit_ + (messages > 1 ? 1 : -1), most_credit);
    if (credit_ == 0) polls_to_watch_ = has_worked_ ? least_to_watch : most_to_watch;
    has_worked_ = credit_ > 0;
    return credit_ > 0;
  }

  int credit_ = 0;
  bool has_worked_ = false;
  int polls_to_watch_ = least_to_watch;
  int polls_ = 0;
  std::size_t messages_ = 0;
  Time began_;
};

}  // namespace millrace::delivery
