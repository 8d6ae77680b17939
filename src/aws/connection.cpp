#include "aws/connection.hpp"

#include "aws/credential_chain.hpp"

namespace millrace::aws {

struct Connection::State {
  State(Loop& loop, net::HttpTransport& transport, Configuration given)
      : configuration(std::move(given)),
        caller(loop),
        sources{loop, transport, configuration, caller},
        credentials(loop, caller.clock(), [this] { return find_credentials(sources); }) {}

  Configuration configuration;
  Caller caller;
  SourceContext sources;
  CredentialCache credentials;
};

Connection::Connection(Loop& loop, net::HttpTransport& transport, ConnectionSettings settings, Environment environment)
    : state_(std::make_unique<State>(loop, transport, Configuration(std::move(settings), std::move(environment)))) {}

Connection::~Connection() = default;

const ConnectionSettings& Connection::settings() const {
  return state_->configuration.settings();
}

Endpoint Connection::endpoint(const std::string& service, const Place& place) {
  if (state_->sources.place.region.empty()) state_->sources.place = place;
  return state_->configuration.endpoint(service, place);
}

Task<net::HttpResponse> Connection::call(Call& call) {
  return this->call(call, state_->sources.transport);
}

Task<net::HttpResponse> Connection::call(Call& call, net::HttpTransport& transport) {
  return state_->caller.call(transport, call, &state_->credentials);
}

Task<std::string> Connection::credential_source() {
  co_return (co_await state_->credentials.get())->source;
}

net::HttpClientOptions http_options(const ConnectionSettings& settings, const Environment& environment) {
  net::HttpClientOptions options = net::HttpClientOptions::from(environment);
  const std::string bundle = Configuration(settings, environment).setting("AWS_CA_BUNDLE", "ca_bundle");
  if (!bundle.empty()) options.ca_bundle = bundle;
  return options;
}

}  // namespace millrace::aws
