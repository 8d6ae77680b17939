#pragma once

#include "base/virtual_loop.hpp"
#include "broker/broker.hpp"
#include "engine/host.hpp"
#include "engine/http_routes.hpp"

namespace millrace::admin {

/// A world for pipelines with a virtual clock and an in-memory broker, and with no socket, process or variable.
/// Load its files with `local`. It outlives the pipelines that run in it.
class VirtualHost final : private net::HttpTransport {
 public:
  explicit VirtualHost(std::uint64_t seed = 1);

  /// Every message on the queue, hidden ones too, oldest first.
  std::vector<sqs::ReceivedMessage> messages_on(const std::string& queue);

  VirtualLoop loop;
  broker::Broker broker{loop, {}};
  engine::HttpRoutes routes{loop};
  /// What pipelines call in place of SQS. Put something in front of the broker before they are made.
  sqs::Api* network = &broker;
  /// Answers their HTTP requests. With none, each fails.
  std::function<Task<net::HttpResponse>(const net::Origin&, const net::HttpRequest&)> service;
  std::vector<std::string> printed;

  engine::Host& host() { return host_; }

 private:
  Task<net::HttpResponse> send(const net::Origin& origin, const net::HttpRequest& request, Duration timeout) override;
  Future<> print(std::string_view line);

  script::Runner scripts_{loop, script::Runner::Threads::none};
  engine::Host host_;
};

}  // namespace millrace::admin
