#include "aws/caller.hpp"

#include <array>

#include <fmt/core.h>

#include "base/backoff.hpp"
#include "base/log.hpp"

namespace millrace::aws {
namespace {

constexpr int most_failures = 6;
constexpr int most_timeouts = 2;
constexpr Backoff pause_after_fault{50ms, 1s};
constexpr Backoff pause_after_throttling{100ms, 2s};

bool is_expired_token(const Error& error) {
  return error.aws_code.starts_with("ExpiredToken");
}

/// Decides what follows each failure of one call.
class Retries {
 public:
  explicit Retries(bool retry_timeout) : timeouts_left_(retry_timeout ? most_timeouts - 1 : 0) {}

  /// The pause before the next attempt; nothing if there is to be none.
  std::optional<Duration> after(const Error& error, bool clock_was_wrong, Random& random) {
    if (clock_was_wrong && !std::exchange(corrected_clock_, true)) return 0s;
    if (is_expired_token(error) && !std::exchange(renewed_, true)) return 0s;
    if (!error.is_outage() || ++failures_ == most_failures) return std::nullopt;
    if (error.type == ErrorType::timeout && timeouts_left_-- == 0) return std::nullopt;
    return (error.type == ErrorType::throttled ? pause_after_throttling : pause_after_fault)
        .jittered(failures_, random);
  }

 private:
  int timeouts_left_;
  int failures_ = 0;
  bool corrected_clock_ = false;
  bool renewed_ = false;
};

/// AWS's own text for a wrong signature holds the whole request, session token included, so ours takes its place.
void explain_refusal(Error& error, const Endpoint& endpoint, const Credentials& credentials) {
  const std::array<std::string_view, 2> secrets{credentials.secret_access_key, credentials.session_token};
  const bool wrong_region = error.message.contains("scoped to a valid region");
  make_discreet(error, secrets);
  if (error.type != ErrorType::auth || error.aws_code == "InvalidSecurity") return;

  std::string problem = "it does not know the access key or the session token";
  error.solution = fmt::format("Check them, and that the account may use the region {}.", endpoint.region);
  if (wrong_region) {
    problem = fmt::format("it is not in the region {}", endpoint.region);
    error.solution = "Give its own region as the connection's `region`, and in any queue's URL or ARN.";
  } else if (is_expired_token(error)) {
    problem = "the session token has expired";
    error.solution = "Renew it, or use a role or a profile that Millrace can renew.";
  } else if (error.aws_code == "SignatureDoesNotMatch") {
    problem = "the signature does not match";
    error.solution = "Check the secret access key.";
  }
  error.message = fmt::format("{} refused the credentials from {}: {}", endpoint.host, credentials.source, problem);
}

}  // namespace

Task<net::HttpResponse> Caller::call(net::HttpTransport& transport, Call& call, CredentialCache* credentials) {
  Retries retries(call.retry_timeout);
  for (int number = 1;; ++number) {
    CredentialCache::Shared keys;
    if (credentials != nullptr) keys = co_await credentials->get();
    const WallTime signed_at = clock_.now();
    if (keys) signer_.sign(call.request, *keys, {call.endpoint.region, call.endpoint.service}, signed_at);
    if (call.on_attempt) call.on_attempt(number);

    Result<net::HttpResponse> reply =
        co_await attempt(transport.send(call.endpoint.origin, call.request, call.timeout));
    if (reply.ok() && reply.value().status / 100 == 2) co_return std::move(reply.value());

    Error error = reply.ok() ? call.read_error(reply.value()) : reply.error();
    bool clock_was_wrong = false;
    if (reply.ok() && keys) {
      explain_refusal(error, call.endpoint, *keys);
      clock_was_wrong = error.type == ErrorType::auth && clock_.learn_from(reply.value(), signed_at);
      // Other keys may have taken their place in a file.
      if (error.type == ErrorType::auth && !clock_was_wrong) credentials->reject(keys);
    }
    const std::optional<Duration> pause = retries.after(error, clock_was_wrong, loop_.random());
    if (!pause) throw Error(std::move(error));
    if (error.type == ErrorType::timeout) log::warn("{}; trying again on another connection", error.message);
    co_await Sleep(loop_, *pause);
  }
}

}  // namespace millrace::aws
