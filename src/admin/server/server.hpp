#pragma once

#include "admin/server/lock.hpp"
#include "admin/server/routes.hpp"
#include "net/http_server.hpp"

namespace millrace::admin {

struct ServerOptions {
  net::Address address;
  /// For an address that nobody asked for, which must not keep a second process from starting.
  bool any_port_if_taken = false;
  std::vector<std::string> host_names;
};

/// What answers at `--console`: the app, its API, the metrics and the health checks.
class Server {
 public:
  /// Listens at once, or throws a `configuration` Error.
  Server(net::IoLoop& loop, const ServerOptions& options, Backing backing);

  /// Its URL, and how to get in.
  std::string invitation() const { return lock_.invitation(http_->url()); }
  Task<> drain(Duration limit) { return http_->drain(limit); }

 private:
  void listen(net::IoLoop& loop, const net::Address& address);
  Task<net::HttpResponse> serve(net::HttpRequest& request);
  Task<net::HttpResponse> serve_openly(const net::HttpRequest& request);
  Task<std::string> call_api(net::HttpRequest& request);
  Task<std::string> session() const;

  Backing backing_;
  Lock lock_;
  Routes routes_;
  std::optional<net::HttpServer> http_;
};

}  // namespace millrace::admin
