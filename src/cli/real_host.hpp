#pragma once

#include <optional>

#include "admin/subject.hpp"
#include "admin/watch/call_meter.hpp"
#include "broker/broker.hpp"
#include "broker/http/face.hpp"
#include "engine/host.hpp"
#include "engine/http_routes.hpp"
#include "engine/line_output.hpp"
#include "net/http_client.hpp"
#include "net/http_server.hpp"

namespace millrace::cli {

/// The world as `millrace run` gives it to pipelines: sockets, disk and standard output.
class RealHost {
 public:
  struct Options {
    std::string data_folder;
    /// Nothing keeps the embedded broker to this process.
    std::optional<broker::HttpFaceOptions> broker_face;
    net::Address http_address;
  };

  RealHost(net::IoLoop& loop, Options options);

  engine::Host& host() { return host_; }
  admin::Subject subject(engine::Deployment& deployment);
  /// The broker opens only when a pipeline first needs it.
  void when_broker_opens(std::function<void(broker::Broker&)> action) { broker_opened_ = std::move(action); }

  /// Stops taking requests for `http` triggers, and lets those that have begun finish.
  Task<> drain_http(Duration limit);
  /// After the pipelines have drained.
  Task<> drain_broker();

 private:
  sqs::Api& open_broker();
  engine::HttpRoutes& open_routes();
  Task<net::HttpResponse> serve(net::HttpRequest& request);
  Future<> print(std::string_view line);

  net::IoLoop& loop_;
  Options options_;
  admin::CallMeter meter_;
  std::function<void(broker::Broker&)> broker_opened_;
  script::Runner scripts_;
  net::HttpClient http_;
  std::optional<engine::LineOutput> output_;
  std::optional<broker::Broker> broker_;
  std::optional<broker::HttpFace> broker_face_;
  engine::HttpRoutes routes_;
  std::optional<net::HttpServer> http_server_;
  engine::Host host_;
};

}  // namespace millrace::cli
