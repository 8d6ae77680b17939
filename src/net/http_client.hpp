#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/environment.hpp"
#include "net/http.hpp"
#include "net/io_loop.hpp"

namespace millrace::net {

struct HttpClientOptions {
  /// Reads HTTPS_PROXY, HTTP_PROXY and NO_PROXY, in either letter case, and SSL_CERT_FILE.
  static HttpClientOptions from(const Environment& environment);

  /// A PEM file of the authorities to trust in place of the system's.
  std::string ca_bundle;
  /// `http://user:password@host:port`. Loopback is never proxied.
  std::string https_proxy;
  std::string http_proxy;
  /// Names, domains, addresses and CIDR blocks, with commas between them, or `*`.
  std::string no_proxy;

  /// Of a reply's body. A download has no limit.
  std::size_t max_reply_bytes = std::size_t{64} << 20U;
  /// A connection that nobody has used for this long is closed.
  Duration idle_timeout = 30s;
};

/// A reply whose body is read piece by piece, in constant memory. Dropping it early closes its connection.
class HttpDownload {
 public:
  virtual ~HttpDownload() = default;

  /// The status and the headers.
  virtual const HttpResponse& head() const = 0;
  /// The next piece of the body; empty at its end. Throws if the body is cut short or stalls.
  virtual Task<std::string> read() = 0;
};

/// HTTP/1.1 over pooled connections, one for each call in flight. It outlives its calls and downloads.
/// It adds Content-Length, and Host and User-Agent where they are missing. It follows no redirect.
class HttpClient final : public HttpTransport {
 public:
  struct Stats {
    std::uint64_t connections_opened = 0;
    std::uint64_t tls_sessions_resumed = 0;
    std::size_t idle_connections = 0;
  };

  /// Throws a `configuration` Error if a proxy's URL is not valid.
  explicit HttpClient(IoLoop& loop, HttpClientOptions options = {});
  ~HttpClient() override;

  /// Also throws `invalid_request` for a method, target or header that could not be sent as it is.
  Task<HttpResponse> send(const Origin& origin, const HttpRequest& request, Duration timeout) override;
  /// `timeout` bounds the wait for the head, and then each `read`.
  Task<std::unique_ptr<HttpDownload>> download(const Origin& origin, const HttpRequest& request, Duration timeout);

  Stats stats() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace millrace::net
