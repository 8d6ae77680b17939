#include "cli/connect.hpp"

#include "net/http_client.hpp"

namespace millrace::cli {
namespace {

struct ClientWithSockets {
  ClientWithSockets(net::IoLoop& loop, const aws::ConnectionSettings& settings)
      : http(loop, aws::http_options(settings, process_environment)),
        client(loop, http, settings, process_environment) {}

  net::HttpClient http;
  sqs::RemoteClient client;
};

}  // namespace

std::shared_ptr<sqs::RemoteClient> connect(net::IoLoop& loop, const aws::ConnectionSettings& settings) {
  const auto made = std::make_shared<ClientWithSockets>(loop, settings);
  return {made, &made->client};
}

}  // namespace millrace::cli
