#pragma once

#include <memory>

#include "net/io_loop.hpp"
#include "sqs/remote_client.hpp"

namespace millrace::cli {

/// A client with sockets of its own, and the proxy and the trust that the environment asks for.
std::shared_ptr<sqs::RemoteClient> connect(net::IoLoop& loop, const aws::ConnectionSettings& settings);

/// The same, for what takes an admin::Connect.
inline auto connector(net::IoLoop& loop) {
  return [&loop](const aws::ConnectionSettings& settings) { return connect(loop, settings); };
}

}  // namespace millrace::cli
