#include "delivery/lease.hpp"

#include "base/log.hpp"

namespace millrace::delivery {

Lease::Lease(Queue& queue, std::string receipt_handle, std::optional<Seconds> timeout)
    : keeper_(queue.leases()), receipt_handle_(std::move(receipt_handle)), clock_(keeper_.loop_.now(), timeout) {
  keeper_.add(*this);
}

Lease::~Lease() {
  keeper_.remove(*this);
}

LeaseKeeper::LeaseKeeper(Loop& loop, std::string queue_name, ChangeVisibility change)
    : loop_(loop),
      queue_name_(std::move(queue_name)),
      change_(std::move(change)),
      sweep_timer_(loop, [this] { sweep(); }) {}

void LeaseKeeper::add(Lease& lease) {
  recent_.push_back(lease);
  sweep_timer_.start_by(lease.clock_.renew_at());
}

void LeaseKeeper::remove(const Lease& lease) {
  if (lease.is_linked()) {
    recent_.erase(recent_.iterator_to(lease));
    return;
  }
  auto place = leases_.equal_range(lease.receipt_handle_).first;
  while (place->second != &lease) ++place;
  leases_.erase(place);
}

void LeaseKeeper::index_recent() {
  for (; !recent_.empty(); recent_.pop_front()) leases_.emplace(recent_.front().receipt_handle_, &recent_.front());
}

void LeaseKeeper::end(std::string_view receipt_handle, std::optional<Seconds> hidden_for) {
  index_recent();
  for (auto [place, last] = leases_.equal_range(receipt_handle); place != last; ++place) {
    Lease& lease = *place->second;
    lease.renewal_.reset();
    lease.status_ = hidden_for ? Lease::Status::rescheduled : Lease::Status::deleted;
    lease.clock_ = LeaseClock(loop_.now(), hidden_for.value_or(0s));
  }
}

void LeaseKeeper::note_denial() {
  if (!denied_until_) {
    log::warn(
        "queue {}: sqs:ChangeMessageVisibility is denied. A message that takes longer than the visibility timeout may "
        "run twice, `backoff` has no effect, and a shutdown cannot hand messages back. Grant the permission.",
        queue_name_);
  }
  denied_until_ = loop_.now() + 5min;
}

void LeaseKeeper::sweep() {
  index_recent();
  const Time now = loop_.now();
  Time next = Time::max();
  for (const auto& [handle, lease] : leases_) {
    if (lease->status_ != Lease::Status::held) continue;
    if (lease->clock_.is_due(now)) {
      if (denied_until_ && now < *denied_until_) {
        lease->clock_.retry_at(*denied_until_);
      } else {
        lease->renewal_ = renew(*lease);
        lease->renewal_->start();
      }
    }
    next = std::min(next, lease->clock_.renew_at());
  }
  if (next != Time::max()) sweep_timer_.start_by(next);
}

Task<> LeaseKeeper::renew(Lease& lease) {
  const Time asked_at = loop_.now();
  const std::optional<Seconds> timeout = lease.clock_.begin_renewal(asked_at);
  if (!timeout) {
    log::warn("queue {}: a message is near the 12 hours for which SQS can hide it, and may be delivered again",
              queue_name_);
    co_return;
  }
  const Result<void> result = co_await attempt(change_(lease.receipt_handle_, *timeout));
  if (result.ok()) {
    lease.clock_.renewed(asked_at, *timeout);
  } else {
    renewal_failed(lease, result.error());
  }
  if (lease.status_ == Lease::Status::held) sweep_timer_.start_by(lease.clock_.renew_at());
}

void LeaseKeeper::renewal_failed(Lease& lease, const Error& error) {
  lease.clock_.retry_at(loop_.now() + std::max<Duration>(lease.clock_.remaining(loop_.now()) / 4, 1s));
  if (error.type == ErrorType::access_denied) return note_denial();
  if (error.type == ErrorType::invalid_receipt_handle || error.type == ErrorType::invalid_request) {
    lease.status_ = Lease::Status::lost;
  }
  if (lease.deletion_expected_) return;
  log::warn("queue {}: a message could not be kept hidden, and may be delivered again. {}", queue_name_,
            error.describe());
}

}  // namespace millrace::delivery
