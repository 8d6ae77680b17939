#include "cli/real_host.hpp"

#include <unistd.h>

#include "base/log.hpp"
#include "cli/connect.hpp"
#include "net/cross_site.hpp"

namespace millrace::cli {

RealHost::RealHost(net::IoLoop& loop, Options options)
    : loop_(loop),
      options_(std::move(options)),
      scripts_(loop, script::Runner::Threads::pool),
      http_(loop, net::HttpClientOptions::from(process_environment)),
      routes_(loop),
      host_{.loop = loop,
            .scripts = scripts_,
            .http = http_,
            .io = &loop,
            .embedded_broker = [this]() -> sqs::Api& { return open_broker(); },
            .routes = [this]() -> engine::HttpRoutes& { return open_routes(); },
            .connect =
                [this](const engine::ConnectionDefinition& settings) {
                  return meter_.watch(settings.name, connect(loop_, settings));
                },
            .print = [this](std::string_view line) { return print(line); },
            .set_reloading = [this](bool reloading) { routes_.set_reloading(reloading); }} {}

admin::Subject RealHost::subject(engine::Deployment& deployment) {
  return {.loop = loop_,
          .broker = [this] { return broker_ ? &*broker_ : nullptr; },
          .broker_url = [this] { return broker_face_ ? broker_face_->url() : ""; },
          .http_url = [this] { return http_server_ ? http_server_->url() : ""; },
          .deployment = &deployment,
          .meter = &meter_};
}

sqs::Api& RealHost::open_broker() {
  if (!broker_) {
    broker_.emplace(loop_, broker::BrokerOptions{.data_folder = options_.data_folder});
    if (broker_opened_) broker_opened_(*broker_);
  }
  if (options_.broker_face && !broker_face_) {
    broker_face_.emplace(loop_, *broker_, *options_.broker_face);
    log::info("broker listening on {}, with its data in {}", broker_face_->url(), options_.data_folder);
  }
  host_.embedded_url = broker_->options().base_url;
  return meter_.in_front_of(*broker_);
}

engine::HttpRoutes& RealHost::open_routes() {
  if (!http_server_) {
    const auto refusal = [](const net::HttpRequest& /*request*/, int status, std::string_view reason) {
      return engine::HttpRoutes::refusal(status, "Refused", reason);
    };
    http_server_.emplace(
        loop_, net::HttpServerOptions{.address = options_.http_address, .cancel_on_hangup = false, .refusal = refusal},
        [this](net::HttpRequest& request) { return serve(request); });
    log::info("http triggers listening on {}", http_server_->url());
  }
  return routes_;
}

Task<net::HttpResponse> RealHost::serve(net::HttpRequest& request) {
  if (net::is_loopback(options_.http_address.host) && net::is_from_another_site(request)) {
    co_return engine::HttpRoutes::refusal(403, "Forbidden", "A web page on another site may not call this address.");
  }
  co_return co_await routes_.serve(request);
}

Future<> RealHost::print(std::string_view line) {
  if (!output_) output_.emplace(loop_, STDOUT_FILENO);
  return output_->write(line);
}

Task<> RealHost::drain_http(Duration limit) {
  if (http_server_) co_await http_server_->drain(limit);
}

Task<> RealHost::drain_broker() {
  if (broker_face_) co_await broker_face_->drain(1s);
}

}  // namespace millrace::cli
