#pragma once

#include <optional>
#include <string>
#include <unordered_set>

#include "base/signal.hpp"
#include "net/http_parser.hpp"
#include "net/http_server.hpp"
#include "net/stream.hpp"

namespace millrace::net {

class ServerConnection;

/// What a server's connections share.
struct ServerContext {
  IoLoop& loop;
  HttpServerOptions options;
  HttpHandler handler;
  std::optional<TlsContext> tls;
  std::unordered_set<ServerConnection*> connections;
  HttpServer::Stats stats;
  std::size_t arriving_bytes = 0;
  bool draining = false;
};

/// Serves one client's requests, one after another.
class ServerConnection {
 public:
  ServerConnection(ServerContext& server, FileHandle socket);
  ~ServerConnection();

  /// Until the connection ends. Throws if it breaks.
  Task<> serve();
  /// Ends it, if it is between requests. What has already arrived is still served.
  void close_if_idle();

 private:
  struct Refusal {
    int status;
    std::string reason;
  };

  Task<bool> serve_request();
  Task<std::optional<Refusal>> read_rest(HttpParser& parser, const HttpRequest& request);
  std::optional<Refusal> refusal_for(HttpParser::State state) const;
  void count_arriving(std::size_t bytes);

  Task<> run_handler(HttpRequest& request, std::optional<HttpResponse>& response);
  void watch_for_hangup();

  Task<> reply(HttpResponse response, bool head_only, bool keep_open);
  Task<> refuse(const HttpRequest& request, Refusal refusal);

  ServerContext& server_;
  Stream stream_;
  Signal changed_;
  /// What came after the request that is being served.
  std::string read_ahead_;
  std::size_t arriving_bytes_ = 0;
  bool idle_ = false;
  bool input_shut_ = false;
  bool hung_up_ = false;
};

}  // namespace millrace::net
