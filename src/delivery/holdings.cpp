#include "delivery/holdings.hpp"

#include "base/log.hpp"
#include "delivery/poller.hpp"

namespace millrace::delivery {

const std::string& Held::group() const {
  // On a standard queue a group id only names a tenant.
  static const std::string none;
  return ordered ? message.system.group_id : none;
}

void Held::begin_again() {
  message.body = std::move(came_back->body);
  message.attributes = std::move(came_back->attributes);
  message.system = std::move(came_back->system);
  came_back.reset();
  failure.reset();
}

Holdings::Holdings(Loop& loop, Queue& queue, const ConsumerOptions& options, ConsumerStats& stats,
                   std::function<void()> changed)
    : queue_(queue), loop_(loop), options_(options), stats_(stats), changed_(std::move(changed)), changes_(loop) {}

Held* Holdings::add(sqs::ReceivedMessage message, std::optional<Seconds> timeout, Time now) {
  auto fresh = std::make_unique<Held>();
  fresh->message = std::move(message);
  const auto [place, is_new] = held_.try_emplace(fresh->message.message_id);
  if (!is_new) {
    Held& known = *place->second;
    const bool handed_back = known.stage == Held::Stage::running && known.lease->status() == Lease::Status::rescheduled;
    known.lease.emplace(queue_, std::move(fresh->message.receipt_handle), timeout);
    if (handed_back) known.came_back = std::make_unique<sqs::ReceivedMessage>(std::move(fresh->message));
    if (known.stage == Held::Stage::deleting) known.lease->expect_deletion();
    return nullptr;
  }
  fresh->ordered = queue_.is_fifo();
  fresh->arrived = now;
  fresh->bytes = footprint(fresh->message);
  fresh->lease.emplace(queue_, fresh->message.receipt_handle, timeout);
  bytes_ += fresh->bytes;
  place->second = std::move(fresh);
  return place->second.get();
}

void Holdings::acknowledge(Held& held, bool patient) {
  held.stage = Held::Stage::deleting;
  bytes_ -= std::exchange(held.bytes, 0);
  std::string().swap(held.message.body);
  held.message.attributes.clear();
  held.lease->expect_deletion();
  ++deleting_;
  held.deletion = delete_message(held, patient);
  held.deletion->start();
}

Task<> Holdings::delete_message(Held& held, bool patient) {
  std::string& handle = held.message.receipt_handle;
  // Once more whenever the message has come again meanwhile, since only its newest handle is sure to work.
  do {
    handle = held.lease->receipt_handle();
    try {
      co_await queue_.acknowledge(handle, patient);
    } catch (const Error& error) {
      ++stats_.failed_deletes;
      log::warn("{}: message {} succeeded but could not be deleted, so it will run again. {}", options_.label,
                held.message.message_id, error.describe());
    }
  } while (handle != held.lease->receipt_handle());
  held.lease.reset();
  const auto place = held_.find(held.message.message_id);
  deleted_.push_back(std::move(place->second));
  held_.erase(place);
  --deleting_;
  changed_();
}

void Holdings::tidy() {
  deleted_.clear();
}

void Holdings::let_go(Held& held) {
  bytes_ -= held.bytes;
  held_.erase(held_.find(held.message.message_id));
}

void Holdings::let_go(Held& held, Duration hidden_for) {
  const Lease& lease = *held.lease;
  const Time now = loop_.now();
  // Once a lease has lapsed, its handle would act on whoever has the message now.
  if (lease.status() == Lease::Status::held && !lease.clock().lapsed(now)) {
    const Seconds timeout = std::min(std::chrono::ceil<Seconds>(hidden_for), lease.clock().longest(now));
    changes_.spawn(change_visibility(lease.receipt_handle(), timeout));
  }
  let_go(held);
}

Task<> Holdings::change_visibility(std::string receipt_handle, Seconds timeout) {
  try {
    co_await queue_.change_visibility(std::move(receipt_handle), timeout);
  } catch (const Error& error) {
    if (error.type == ErrorType::access_denied) {
      queue_.leases().note_denial();
    } else {
      log::warn("{}: a message could not be handed back, and will return after its visibility timeout. {}",
                options_.label, error.describe());
    }
  }
  changed_();
}

std::vector<Held*> Holdings::running() const {
  std::vector<Held*> found;
  for (const auto& [id, held] : held_) {
    if (held->stage == Held::Stage::running) found.push_back(held.get());
  }
  return found;
}

}  // namespace millrace::delivery
