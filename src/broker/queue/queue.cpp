#include "broker/queue/queue.hpp"

#include <algorithm>

namespace millrace::broker {
namespace {

using State = Message::State;

/// The block must have one left.
Message& eldest_of(Block& block) {
  return *std::ranges::min_element(block.messages, {}, [](const Message& message) {
    return message.state == State::gone ? WallTime::max() : message.retained_from;
  });
}

bool has_room(const Block& block, std::size_t count, std::size_t bytes) {
  return block.messages.size() + count <= Block::most_messages && block.contents->size() + bytes <= Block::most_bytes;
}

}  // namespace

Queue::Queue(QueueId id, bool fifo, Position next_position, BlockObserver& observer)
    : id_(id),
      fifo_(fifo),
      observer_(observer),
      next_position_(next_position),
      lineup_(fifo ? Lineup::fifo() : Lineup::fair()) {}

void Queue::expect(std::size_t count, std::size_t bytes) {
  if (filling_ != nullptr && !has_room(*filling_, count, bytes)) filling_ = nullptr;
  expected_count_ = count;
  expected_bytes_ = bytes;
}

Position Queue::add(Progress progress, std::string_view group, const Content& content) {
  if (filling_ == nullptr) {
    filling_ = &start_block(next_position_);
    filling_->messages.reserve(expected_count_);
    filling_->contents = std::make_shared<std::string>();
    filling_->contents->reserve(expected_bytes_);
    observer_.block_changed(*filling_);
  }
  progress.offset = static_cast<std::uint32_t>(filling_->contents->size());
  content.append_to(*filling_->contents);
  Message& message = append(*filling_, next_position_);
  static_cast<Progress&>(message) = progress;
  lineup_->join(message, group);
  ++filling_->left;
  return next_position_++;
}

Position Queue::seal() {
  if (filling_ != nullptr) filling_->messages.shrink_to_fit();
  filling_ = nullptr;
  return next_position_;
}

void Queue::publish(Position end, WallTime now) {
  for (auto next = blocks_.lower_bound(published_); next != blocks_.end() && next->first < end; ++next) {
    for (Message& message : next->second.messages) {
      if (message.state == State::gone) continue;
      const State hidden = message.received_at == not_yet ? State::delayed : State::in_flight;
      set_state(message, message.visible_at <= now ? State::visible : hidden, now);
    }
    file_by_age(next->second);
  }
  published_ = std::max(published_, end);
}

Block& Queue::restore(Position first, const std::vector<Stored>& messages) {
  Block& block = start_block(first);
  block.messages.reserve(messages.size());
  for (const auto& [progress, group] : messages) {
    Message& message = append(block, first + block.messages.size());
    if (progress) {
      static_cast<Progress&>(message) = *progress;
      lineup_->join(message, group);
      ++block.left;
    } else {
      message.state = State::gone;
    }
  }
  return block;
}

void Queue::advance(WallTime now, Seconds retention) {
  while (!by_age_.empty() && by_age_.begin()->oldest + retention <= now) {
    Message& message = eldest();
    if (message.retained_from + retention > now) break;
    ++expired_;
    erase(message, now, BlockObserver::End::discarded);
  }
  while (!hidden_.empty() && hidden_.begin()->visible_at <= now) set_state(*hidden_.begin(), State::visible, now);
  lineup_->advance(now);
}

std::optional<WallTime> Queue::next_reveal() const {
  return hidden_.empty() ? std::nullopt : std::optional(hidden_.begin()->visible_at);
}

std::optional<WallTime> Queue::oldest() {
  return by_age_.empty() ? std::nullopt : std::optional(eldest().retained_from);
}

void Queue::serve(const std::function<Verdict(Message&)>& take) {
  for (Message* message = lineup_->first(); message != nullptr;) {
    Message* follower = lineup_->follower(*message);
    if (take(*message) == Verdict::stop) return;
    message = follower != nullptr ? follower : lineup_->first();
  }
}

void Queue::deliver(Message& message, WallTime now, Seconds timeout) {
  ++message.receive_count;
  message.received_at = now;
  if (message.first_received_at == not_yet) message.first_received_at = now;
  message.retimed = false;
  hide(message, now, now + timeout);
}

void Queue::hide(Message& message, WallTime now, WallTime until) {
  retime(message, State::in_flight, now, until);
}

void Queue::change_delays(Seconds delay, WallTime now) {
  std::vector<Message*> delayed;
  for (Message& message : hidden_) {
    if (message.state == State::delayed) delayed.push_back(&message);
  }
  for (Message* message : delayed) retime(*message, State::delayed, now, message->retained_from + delay);
}

void Queue::clear() {
  hidden_.clear();
  by_age_.clear();
  lineup_ = fifo_ ? Lineup::fifo() : Lineup::fair();
  for (auto& [first, block] : blocks_) observer_.block_ended(block, BlockObserver::End::discarded);
  blocks_.clear();
  filling_ = nullptr;
  depth_ = {};
}

Message* Queue::find(Position position) {
  const auto after = blocks_.upper_bound(position);
  if (position >= published_ || after == blocks_.begin()) return nullptr;
  auto& [first, block] = *std::prev(after);
  if (position - first >= block.messages.size()) return nullptr;
  Message& message = block.messages[position - first];
  return message.state == State::gone ? nullptr : &message;
}

Message* Queue::find_from(Position position) {
  auto next = blocks_.upper_bound(position);
  if (next != blocks_.begin()) --next;
  for (; next != blocks_.end() && next->first < published_; ++next) {
    for (Message& message : next->second.messages) {
      if (message.position >= position && message.state != State::gone) return &message;
    }
  }
  return nullptr;
}

Block& Queue::start_block(Position first) {
  Block& block = blocks_.try_emplace(blocks_.end(), first)->second;
  block.queue_id = id_;
  return block;
}

Message& Queue::append(Block& block, Position position) {
  Message& message = block.messages.emplace_back();
  message.position = position;
  message.block = &block;
  return message;
}

void Queue::set_state(Message& message, State state, WallTime now) {
  if (message.hidden()) hidden_.erase(hidden_.iterator_to(message));
  const State before = std::exchange(message.state, state);
  if (message.hidden()) hidden_.insert(hidden_.end(), message);
  if (std::size_t* counter = counter_of(before)) --*counter;
  if (std::size_t* counter = counter_of(state)) ++*counter;
  lineup_->update(message, before, now);
}

void Queue::retime(Message& message, State state, WallTime now, WallTime until) {
  // Its key changes while it may be in `hidden_`, which is safe because it is taken out with no comparison.
  message.visible_at = until;
  set_state(message, state, now);
  observer_.block_changed(*message.block);
}

void Queue::erase(Message& message, WallTime now, BlockObserver::End end) {
  set_state(message, State::gone, now);
  Block& block = *message.block;
  if (--block.left > 0) {
    observer_.block_changed(block);
    return;
  }
  observer_.block_ended(block, end);
  by_age_.erase(by_age_.iterator_to(block));
  blocks_.erase(Position{block.messages.front().position});
}

std::size_t* Queue::counter_of(State state) {
  switch (state) {
    case State::visible: return &depth_.visible;
    case State::in_flight: return &depth_.in_flight;
    case State::delayed: return &depth_.delayed;
    default: return nullptr;
  }
}

void Queue::file_by_age(Block& block) {
  block.oldest = eldest_of(block).retained_from;
  by_age_.insert(by_age_.end(), block);
}

Message& Queue::eldest() {
  // A removal leaves its block filed as older than it is; that is put right only here, where it matters.
  for (;;) {
    Block& block = *by_age_.begin();
    Message& message = eldest_of(block);
    if (message.retained_from == block.oldest) return message;
    by_age_.erase(by_age_.begin());
    file_by_age(block);
  }
}

}  // namespace millrace::broker
