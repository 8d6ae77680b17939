#pragma once

#include <functional>

#include "aws/configuration.hpp"
#include "aws/credential_cache.hpp"
#include "aws/service_error.hpp"
#include "aws/sigv4.hpp"

namespace millrace::aws {

struct Call {
  const Endpoint& endpoint;
  /// With a Host, and no signature.
  net::HttpRequest request;
  /// Of each attempt.
  Duration timeout;
  /// False where the caller has its own way to go on, as after a long poll.
  bool retry_timeout = true;
  Error (*read_error)(net::HttpResponse& reply) = read_xml_error;
  /// Told of each request as it leaves; the first is number 1.
  std::function<void(int attempt)> on_attempt;
};

/// Signs and sends calls, and tries again what is safe to: after throttling, a 5xx, a broken connection or a timeout,
/// a few times and with growing pauses; after expired credentials or a skewed clock, once.
class Caller {
 public:
  explicit Caller(Loop& loop) : loop_(loop), clock_(loop) {}

  /// Gives a 2xx reply, or throws an Error that quotes no credential. With no `credentials` it is not signed.
  Task<net::HttpResponse> call(net::HttpTransport& transport, Call& call, CredentialCache* credentials);

  const Clock& clock() const { return clock_; }

 private:
  Loop& loop_;
  Clock clock_;
  Signer signer_;
};

}  // namespace millrace::aws
