#include "net/http_server.hpp"

#include <cerrno>

#include "base/log.hpp"
#include "base/task_group.hpp"
#include "net/server_connection.hpp"
#include "net/socket.hpp"
#include "net/url.hpp"

namespace millrace::net {
namespace {

/// How many connections past the limit are told so. Any more are just closed.
constexpr std::size_t most_being_refused = 256;
/// The rest wait for the loop's next turn.
constexpr int most_accepted_at_once = 256;
constexpr Duration pause_when_exhausted = 100ms;

std::optional<TlsContext> server_tls(const HttpServerOptions& options) {
  if (options.tls_certificate.empty() && options.tls_key.empty()) return std::nullopt;
  if (options.tls_certificate.empty() || options.tls_key.empty()) {
    throw Error(ErrorType::configuration, "TLS needs both a certificate and its key", "Give both files, or neither.");
  }
  return TlsContext::for_server(options.tls_certificate, options.tls_key);
}

}  // namespace

struct HttpServer::State {
  State(IoLoop& loop, HttpServerOptions options, HttpHandler handler)
      : server{.loop = loop, .options = std::move(options), .handler = std::move(handler)},
        address(server.options.address),
        serving(loop),
        accepting(loop) {
    server.tls = server_tls(server.options);
    FileHandle listener = listen_on(address);
    address.port = local_port(listener.get());
    accepting.spawn(accept_from(std::move(listener)));
  }

  Task<> accept_from(FileHandle socket) {
    Descriptor listener(server.loop, std::move(socket));
    while (true) {
      co_await listener.ready_to(Descriptor::Direction::read);
      const int problem = accept_waiting(listener);
      if (problem == EMFILE || problem == ENFILE || problem == ENOBUFS || problem == ENOMEM) {
        log::warn("cannot accept connections on {}: {}. Raise the limit on open files (ulimit -n).", to_string(address),
                  describe_errno(problem));
        co_await Sleep(server.loop, pause_when_exhausted);
      }
    }
  }

  /// Gives the errno that stopped it, if any did.
  int accept_waiting(const Descriptor& listener) {
    for (int count = 0; count < most_accepted_at_once; ++count) {
      FileHandle socket(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
      if (!socket) return errno;
      if (server.connections.size() < server.options.max_connections + most_being_refused) {
        serving.spawn(serve(std::move(socket)));
      } else {
        ++server.stats.refusals;
      }
    }
    return 0;
  }

  Task<> serve(FileHandle socket) {
    ServerConnection connection(server, std::move(socket));
    try {
      co_await connection.serve();
    } catch (const Error& error) {
      log::debug("a connection to {} ended: {}", to_string(address), error.message);
    }
  }

  ServerContext server;
  Address address;
  TaskGroup serving;
  TaskGroup accepting;
};

HttpServer::HttpServer(IoLoop& loop, HttpServerOptions options, HttpHandler handler)
    : state_(std::make_unique<State>(loop, std::move(options), std::move(handler))) {}

HttpServer::~HttpServer() = default;

const Address& HttpServer::address() const {
  return state_->address;
}

Origin HttpServer::origin() const {
  const auto& [host, port] = state_->address;
  return {state_->server.tls.has_value(), host == "0.0.0.0" || host == "::" ? "127.0.0.1" : host, port};
}

std::string HttpServer::url() const {
  return to_string(origin());
}

Task<> HttpServer::drain(Duration limit) {
  state_->accepting.cancel();
  state_->server.draining = true;
  for (ServerConnection* connection : state_->server.connections) connection->close_if_idle();
  Timer impatience(state_->server.loop, [this] { state_->serving.cancel(); });
  impatience.start(limit);
  co_await state_->serving.join();
}

HttpServer::Stats HttpServer::stats() const {
  Stats stats = state_->server.stats;
  stats.connections = state_->server.connections.size();
  return stats;
}

}  // namespace millrace::net
