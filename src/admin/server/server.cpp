#include "admin/server/server.hpp"

#include "admin/server/page.hpp"
#include "admin/watch/health.hpp"
#include "admin/watch/metrics.hpp"
#include "base/log.hpp"
#include "codec/codec.hpp"
#include "engine/deployment.hpp"
#include "net/url.hpp"

namespace millrace::admin {

Server::Server(net::IoLoop& loop, const ServerOptions& options, Backing backing)
    : backing_(std::move(backing)),
      lock_(options.address, options.host_names, process_environment),
      routes_(queue_routes(backing_)) {
  routes_.push_back({"GET /api/session", false, [this](const Arguments& /*none*/) { return session(); }});
  if (backing_.subject.deployment != nullptr) {
    std::ranges::move(file_routes(backing_), std::back_inserter(routes_));
    std::ranges::move(watch_routes(backing_), std::back_inserter(routes_));
  }
  try {
    listen(loop, options.address);
  } catch (const Error& error) {
    if (!options.any_port_if_taken) throw Error(error.type, "--console: " + error.message, error.solution);
    listen(loop, {.host = options.address.host});
    log::warn("the console is on port {}, because it {}. Another Millrace may be running; --console chooses a port",
              http_->address().port, error.message);
  }
}

void Server::listen(net::IoLoop& loop, const net::Address& address) {
  const auto refusal = [](const net::HttpRequest& /*request*/, int status, std::string_view reason) {
    return Refusal(status, "Refused", std::string(reason), "Send a smaller request, or try again.").response();
  };
  // A deploy or a redrive must not stop halfway because a tab was closed.
  const net::HttpServerOptions options{.address = address,
                                       .max_arriving_bytes = std::size_t{64} << 20U,
                                       .max_connections = 1000,
                                       .cancel_on_hangup = false,
                                       .refusal = refusal};
  http_.emplace(loop, options, [this](net::HttpRequest& request) { return serve(request); });
}

Task<net::HttpResponse> Server::serve(net::HttpRequest& request) {
  net::HttpResponse response;
  try {
    if (net::path_of(request.target).starts_with("/api/")) {
      response = json_response(200, co_await call_api(request));
    } else {
      response = co_await serve_openly(request);
    }
  } catch (const Refusal& refusal) {
    response = refusal.response();
  } catch (const Error& error) {
    response = Refusal(error).response();
  }
  response.headers.emplace_back("X-Content-Type-Options", "nosniff");
  response.headers.emplace_back("Referrer-Policy", "no-referrer");
  if (!net::find_header(response.headers, "Content-Security-Policy")) {
    response.headers.emplace_back("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'");
  }
  co_return response;
}

Task<net::HttpResponse> Server::serve_openly(const net::HttpRequest& request) {
  const std::string_view path = net::path_of(request.target);
  if (request.method != "GET" && request.method != "HEAD") {
    net::HttpResponse refusal = text_response(405, "This is the console's address; `http` triggers are at --http.\n");
    refusal.headers.emplace_back("Allow", "GET, HEAD");
    co_return refusal;
  }
  if (path == "/healthz") co_return text_response(200, "ok\n");
  if (path == "/readyz") {
    const Readiness readiness = readiness_of(backing_.subject);
    co_return text_response(readiness.ready ? 200 : 503, readiness.report);
  }
  if (path != "/metrics") co_return serve_page(path);
  const std::vector<QueueCount> queues = co_await backing_.census.take();
  co_return net::HttpResponse{200,
                              {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}},
                              metrics_text(backing_.subject, backing_.failures, queues)};
}

Task<std::string> Server::call_api(net::HttpRequest& request) {
  lock_.admit(request);
  const std::string call = fmt::format("{} {}", request.method, net::path_of(request.target));
  const auto route = std::ranges::find(routes_, call, &Route::call);
  if (route == routes_.end()) {
    throw Refusal(404, "Not Found", "the API has no such call here", "Check the method and the path.");
  }
  if (route->changes && backing_.read_only) throw read_only_refusal();
  const engine::Deployment* deployment = backing_.subject.deployment;
  if (deployment != nullptr && deployment->phase() == engine::Deployment::Phase::starting) {
    throw Refusal(503, "Starting", "Millrace is still starting", "Try again in a moment.");
  }
  const Value text = Value::string(std::move(request.body));
  const Arguments arguments(text.bytes().empty() ? Value() : codec::decode(text, {}).front());
  co_return co_await route->answer(arguments);
}

Task<std::string> Server::session() const {
  const Subject& subject = backing_.subject;
  JsonWriter out;
  out.begin_object().member("mode", subject.deployment != nullptr ? "run" : "broker");
  out.member("version", MILLRACE_VERSION).member("readOnly", backing_.read_only);
  if (subject.deployment != nullptr) out.member("file", subject.deployment->path());
  if (const std::string url = subject.http_url(); !url.empty()) out.member("httpUrl", url);
  if (const std::string url = subject.broker_url(); !url.empty()) out.member("brokerUrl", url);
  co_return out.end_object().take();
}

}  // namespace millrace::admin
