#include "broker/hosted_queue.hpp"

#include "sqs/validation.hpp"

namespace millrace::broker {
namespace {

/// Positions are taken from the stored definition this many at a time, so that a send seldom has to rewrite it.
constexpr Position position_lease = 1'000'000;
/// What has run out is dropped at the next use of the queue; an idle queue need not hurry.
constexpr Seconds tidying_slack = 1s;

}  // namespace

HostedQueue::Poll::Poll(HostedQueue& queue, Seconds limit) : queue_(queue), deadline_(queue.loop_, [this] { wake(); }) {
  deadline_.start(limit);
}

HostedQueue::Poll::~Poll() {
  leave();
  queue_.settle();
}

void HostedQueue::Poll::await_suspend(std::coroutine_handle<> coroutine) {
  waiter_.coroutine = coroutine;
  place_ = queue_.polls_.insert(queue_.polls_.end(), this);
  queue_.settle();
}

void HostedQueue::Poll::wake() {
  // It keeps its place until it runs, so whatever happens meanwhile wakes this poll again and not the next.
  if (place_) queue_.loop_.schedule(waiter_);
}

void HostedQueue::Poll::leave() {
  if (place_) queue_.polls_.erase(*place_);
  place_.reset();
}

HostedQueue::HostedQueue(Loop& loop, Journal& journal, Definition stored)
    : definition(std::move(stored)),
      messages(definition.id, sqs::is_fifo_queue(definition.name), definition.unused_from, journal),
      loop_(loop),
      journal_(journal),
      settings_(definition.attributes),
      timer_(loop, [this] {
        catch_up();
        settle();
      }) {}

WallTime HostedQueue::catch_up() {
  const WallTime now = loop_.wall_time();
  messages.advance(now, settings_.retention);
  dedup.advance(now);
  return now;
}

void HostedQueue::settle() {
  if (deleted_) return;
  if (!polls_.empty() && messages.can_serve() && !at_in_flight_limit()) polls_.front()->wake();

  WallTime due = WallTime::max();
  if (!polls_.empty()) due = messages.next_reveal().value_or(due);
  if (const std::optional<WallTime> oldest = messages.oldest()) {
    due = std::min(due, *oldest + settings_.retention + tidying_slack);
  }
  if (const std::optional<WallTime> expiry = dedup.next_expiry()) due = std::min(due, *expiry + tidying_slack);
  if (due != WallTime::max()) timer_.start_by(loop_.now() + (due - loop_.wall_time()));
}

void HostedQueue::set_attributes(sqs::StringMap attributes) {
  const WallTime now = catch_up();
  const Settings before = std::exchange(settings_, Settings(attributes));
  definition.attributes = std::move(attributes);
  definition.modified_at = now;
  if (settings_.dedup_by_group != before.dedup_by_group) {
    // A change back to the scope that still lingers has nothing to wait for.
    const bool undone = now < definition.rescoped_at + rescoping_time;
    definition.rescoped_at = undone ? now - rescoping_time : now;
  }
  if (settings_.fifo && settings_.delay != before.delay) messages.change_delays(settings_.delay, now);
  save();
  catch_up();
  settle();
}

void HostedQueue::begin_arrival(std::size_t count, std::size_t bytes) {
  // Each message also has its progress, its group id and a dedup entry to store.
  journal_.claim_room(bytes + count * 256);
  messages.expect(count, bytes);
  if (messages.next_position() + count > definition.unused_from) {
    definition.unused_from = messages.next_position() + position_lease;
    save();
  }
}

void HostedQueue::publish(Position end) {
  messages.publish(end, loop_.wall_time());
  settle();
}

HeldContent HostedQueue::content_of(const Message& message) {
  std::shared_ptr<const std::string> bytes = journal_.contents_of(*message.block);
  const Content content = Content::decode(std::string_view(*bytes).substr(message.offset));
  return {content, std::move(bytes)};
}

void HostedQueue::purge() {
  messages.clear();
  dedup.clear();
  definition.purged_before = messages.next_position();
  save();
}

void HostedQueue::end_polls() {
  for (Poll* poll : polls_) poll->wake();
}

void HostedQueue::mark_deleted() {
  deleted_ = true;
  purge();
  timer_.cancel();
  end_polls();
}

}  // namespace millrace::broker
