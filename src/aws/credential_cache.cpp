#include "aws/credential_cache.hpp"

#include <algorithm>

#include "base/backoff.hpp"
#include "base/log.hpp"

namespace millrace::aws {
namespace {

constexpr Duration renewal_margin = 15min;
/// Time for a request to arrive.
constexpr Duration expiry_margin = 30s;
constexpr Duration pause_between_rejections = 5s;
/// For those that arrive expired. Our clock may be wrong, and only a call can show that.
constexpr Duration benefit_of_doubt = 10s;
constexpr Backoff pause_after_failure{1s, 30s};

}  // namespace

Task<CredentialCache::Shared> CredentialCache::get() {
  const Time now = loop_.now();
  if (now >= renew_at_ && renewal_.size() == 0) renewal_.spawn(renew());
  if (now >= usable_until_) {
    co_await renewal_.join();
    if (failure_) throw Error(*failure_);
  }
  co_return current_;
}

void CredentialCache::reject(const Shared& refused) {
  const Time now = loop_.now();
  if (refused != current_ || now < next_rejection_at_) return;
  usable_until_ = renew_at_ = now;
  next_rejection_at_ = now + pause_between_rejections;
}

Task<> CredentialCache::renew() {
  Result<Credentials> fetched = co_await attempt(fetch_());
  if (fetched.ok()) {
    keep(std::move(fetched.value()));
    co_return;
  }
  failure_ = fetched.error();
  renew_at_ = loop_.now() + pause_after_failure.jittered(++failures_, loop_.random());
  if (loop_.now() < usable_until_)
    log::warn("credentials could not be renewed, but still last: {}", failure_->describe());
}

void CredentialCache::keep(Credentials credentials) {
  usable_until_ = renew_at_ = Time::max();
  if (credentials.expires_at) {
    const WallTime::duration left = std::min<WallTime::duration>(*credentials.expires_at - clock_.now(), 24h * 365);
    const Duration lifetime = left > 0s ? std::max<Duration>(left, 1s) : benefit_of_doubt;
    renew_at_ = loop_.now() + lifetime - std::min(renewal_margin, lifetime / 2);
    usable_until_ = loop_.now() + lifetime - std::min(expiry_margin, lifetime / 10);
  }
  current_ = std::make_shared<const Credentials>(std::move(credentials));
  failure_.reset();
  failures_ = 0;
}

}  // namespace millrace::aws
