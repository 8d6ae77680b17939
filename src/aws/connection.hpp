#pragma once

#include <memory>
#include <string>

#include "aws/connection_settings.hpp"
#include "base/environment.hpp"
#include "net/http_client.hpp"

namespace millrace::aws {

struct Call;
struct Endpoint;
struct Place;

/// One identity at AWS: its settings, its credentials and its clock, for the clients of every service to share.
/// It outlives its calls.
class Connection {
 public:
  /// Makes no call. Throws a `configuration` Error for settings that cannot work.
  Connection(Loop& loop, net::HttpTransport& transport, ConnectionSettings settings, Environment environment);
  ~Connection();

  const ConnectionSettings& settings() const;
  /// Where `service` is called about a resource in `place`. Throws if there is neither an endpoint nor a region.
  Endpoint endpoint(const std::string& service, const Place& place);

  /// See Caller.
  Task<net::HttpResponse> call(Call& call);
  Task<net::HttpResponse> call(Call& call, net::HttpTransport& transport);

  /// Where its credentials come from, such as `the environment`. Fetches them if it must, and throws if it cannot.
  Task<std::string> credential_source();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The proxies and the authorities (AWS_CA_BUNDLE, or the profile's `ca_bundle`) for a connection's HTTP client.
net::HttpClientOptions http_options(const ConnectionSettings& settings, const Environment& environment);

}  // namespace millrace::aws
