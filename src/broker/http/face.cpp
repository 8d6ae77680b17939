#include "broker/http/face.hpp"

#include <fmt/core.h>

#include "broker/broker.hpp"
#include "broker/http/endpoint.hpp"
#include "net/http_server.hpp"

namespace millrace::broker {

void check(const HttpFaceOptions& options) {
  const bool has_keys = !options.access_keys.empty();
  if (has_keys && options.no_auth) {
    throw Error(ErrorType::configuration, "the broker was given both access keys and --no-auth",
                "Leave one of them out.");
  }
  if (has_keys || options.no_auth || net::is_loopback(options.address.host)) return;
  throw Error(
      ErrorType::configuration,
      fmt::format("other machines could reach the broker at {}, and it has no access keys",
                  net::to_string(options.address)),
      "Give it keys with --access-keys or MILLRACE_ACCESS_KEYS, or pass --no-auth to let in the whole network.");
}

struct HttpFace::Parts {
  Parts(net::IoLoop& loop, Broker& served, HttpFaceOptions options)
      : broker(served),
        endpoint(loop, served, {std::move(options.access_keys), !options.tls_certificate.empty()}),
        server(loop,
               {.address = options.address,
                .tls_certificate = options.tls_certificate,
                .tls_key = options.tls_key,
                .refusal = std::bind_front(&Endpoint::refuse, &endpoint)},
               std::bind_front(&Endpoint::answer, &endpoint)) {}

  Broker& broker;
  Endpoint endpoint;
  net::HttpServer server;
};

HttpFace::HttpFace(net::IoLoop& loop, Broker& broker, HttpFaceOptions options) {
  check(options);
  parts_ = std::make_unique<Parts>(loop, broker, std::move(options));
  broker.set_base_url(url());
}

HttpFace::~HttpFace() = default;

const net::Address& HttpFace::address() const {
  return parts_->server.address();
}

std::string HttpFace::url() const {
  return parts_->server.url();
}

Task<> HttpFace::drain(Duration limit) {
  parts_->broker.end_long_polls();
  return parts_->server.drain(limit);
}

}  // namespace millrace::broker
