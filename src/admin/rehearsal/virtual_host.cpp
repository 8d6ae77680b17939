#include "admin/rehearsal/virtual_host.hpp"

namespace millrace::admin {

VirtualHost::VirtualHost(std::uint64_t seed)
    : loop(seed),
      host_{.loop = loop,
            .scripts = scripts_,
            .http = *this,
            .environment = [](const std::string& /*name*/) { return std::nullopt; },
            .embedded_broker = [this]() -> sqs::Api& { return *network; },
            .routes = [this]() -> engine::HttpRoutes& { return routes; },
            .embedded_url = broker.options().base_url,
            .connect =
                [this](const engine::ConnectionDefinition& /*connection*/) {
                  return std::shared_ptr<sqs::Api>(std::shared_ptr<void>(), network);
                },
            .print = [this](std::string_view line) { return print(line); },
            .set_reloading = [this](bool reloading) { routes.set_reloading(reloading); }} {}

std::vector<sqs::ReceivedMessage> VirtualHost::messages_on(const std::string& queue) {
  std::vector<sqs::ReceivedMessage> all;
  for (std::optional<broker::Position> from = 0; from;) {
    broker::PeekPage page = broker.peek({.queue_url = queue, .from = *from});
    for (broker::PeekedMessage& peeked : page.messages) all.push_back(std::move(peeked.message));
    from = page.next;
  }
  return all;
}

Task<net::HttpResponse> VirtualHost::send(const net::Origin& origin, const net::HttpRequest& request,
                                          Duration /*timeout*/) {
  if (!service) throw Error(ErrorType::configuration, "no service can be called from a test", "Mock the step.");
  co_return co_await service(origin, request);
}

Future<> VirtualHost::print(std::string_view line) {
  printed.emplace_back(line);
  Promise<> written(loop);
  Future<> future = written.future();
  written.set({});
  return future;
}

}  // namespace millrace::admin
