#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "net/address.hpp"
#include "net/http.hpp"
#include "net/io_loop.hpp"

namespace millrace::net {

struct HttpServerOptions {
  Address address;
  /// PEM files. With them, the server speaks TLS only.
  std::string tls_certificate;
  std::string tls_key;

  /// Of the request line and the headers together. Past it: 431.
  std::size_t max_header_bytes = std::size_t{64} << 10U;
  /// Past it: 413, before the body is read if its length is stated.
  std::size_t max_body_bytes = std::size_t{8} << 20U;
  /// Of all the bodies that are still arriving. Past it: 503.
  std::size_t max_arriving_bytes = std::size_t{256} << 20U;
  /// Past it: 503.
  std::size_t max_connections = 20'000;
  /// From a request's first byte to the end of its headers. Past it: 408.
  Duration header_timeout = 10s;
  /// For a body to arrive (408), and for a reply to be taken.
  Duration body_timeout = 60s;
  /// Between requests. Longer than clients and load balancers keep a connection, so that they close first.
  Duration idle_timeout = 120s;

  /// Destroys a handler's task when its client hangs up, so that an abandoned long poll takes nothing.
  bool cancel_on_hangup = true;
  /// Words the server's own refusals, given as much of the request as was read. Plain text if it is left out.
  std::function<HttpResponse(const HttpRequest& request, int status, std::string_view reason)> refusal;
};

/// The request outlives the task, which may take its body. What the task throws is logged, and answered with 500.
using HttpHandler = std::function<Task<HttpResponse>(HttpRequest& request)>;

/// HTTP/1.1 with keep-alive. It adds Content-Length, Date and Connection, and leaves out the body of a reply to HEAD.
/// Destroying it closes every connection and cancels every handler.
class HttpServer {
 public:
  struct Stats {
    std::size_t connections = 0;
    std::uint64_t requests = 0;
    std::uint64_t refusals = 0;
    std::uint64_t hangups = 0;
  };

  /// Listens at once. Throws a `configuration` Error if it cannot, as when the port is taken.
  HttpServer(IoLoop& loop, HttpServerOptions options, HttpHandler handler);
  ~HttpServer();

  /// With the port that it was given.
  const Address& address() const;
  /// `http://127.0.0.1:9324`, for a client on this machine.
  Origin origin() const;
  std::string url() const;

  /// Stops listening, closes idle connections, and lets requests that have begun finish, for at most `limit`.
  Task<> drain(Duration limit);

  Stats stats() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace millrace::net
