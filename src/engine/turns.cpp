#include "engine/turns.hpp"

#include <algorithm>

namespace millrace::engine {

Turns::Turns(Loop& loop, std::size_t count, std::span<const std::string> fifo_sends)
    : loop_(loop),
      first_failed_(count),
      fifo_sends_(fifo_sends),
      next_send_(fifo_sends.size()),
      gathering_(loop, [this] { release_gathered(); }) {
  for (std::size_t item = 0; item < count; ++item) active_.insert(active_.end(), item);
}

Future<bool> Turns::take(std::size_t item) {
  // A holder gives way to earlier items whose writes were released in the meantime.
  if (holder_ == item) holder_.reset();
  Future<bool> turn = waiting_.insert_or_assign(item, Promise<bool>(loop_)).first->second.future();
  pass_on();
  return turn;
}

Future<bool> Turns::give_way(std::size_t item) {
  release_gathered();
  return take(item);
}

Future<bool> Turns::gather(std::size_t item, std::size_t next_send) {
  next_send_ = std::min(next_send_, next_send);
  Future<bool> moment = gathered_.insert_or_assign(item, Promise<bool>(loop_)).first->second.future();
  holder_.reset();
  active_.erase(item);
  gathering_.start_by(loop_.now() + longest_gathering);
  pass_on();
  return moment;
}

void Turns::end(std::size_t item, bool failed) {
  if (failed) first_failed_ = std::min(first_failed_, item);
  if (holder_ == item) holder_.reset();
  active_.erase(item);
  waiting_.erase(item);
  gathered_.erase(item);
  pass_on();
}

void Turns::pass_on() {
  if (active_.empty()) {
    // Not from here: the last to gather has yet to wait, and would go on ahead of the others.
    if (!gathered_.empty()) gathering_.start(0s);
    return;
  }
  const auto first = waiting_.find(*active_.begin());
  if (holder_ || first == waiting_.end()) return;
  holder_ = first->first;
  first->second.set(first->first < first_failed_);
  waiting_.erase(first);
}

void Turns::release_gathered() {
  gathering_.cancel();
  for (auto& [item, moment] : gathered_) {
    active_.insert(item);
    moment.set(item < first_failed_);
  }
  gathered_.clear();
  next_send_ = fifo_sends_.size();
  // One whose wait here timed out may be asking for its turn already.
  pass_on();
}

}  // namespace millrace::engine
