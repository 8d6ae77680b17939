#pragma once

#include <functional>
#include <memory>

#include "base/environment.hpp"
#include "base/future.hpp"
#include "engine/ending.hpp"
#include "engine/file/queue_definition.hpp"
#include "net/http.hpp"
#include "script/runner.hpp"
#include "sqs/api.hpp"

namespace millrace::net {
class IoLoop;
}

namespace millrace::engine {

class HttpRoutes;
class Probe;

/// The world that pipelines run in. `millrace run` gives the real one; tests and trial runs give their own.
struct Host {
  Loop& loop;
  script::Runner& scripts;
  net::HttpTransport& http;
  /// Null on a virtual clock, where there are no sockets and no processes.
  net::IoLoop* io = nullptr;
  Environment environment = process_environment;

  /// These two open what they give on their first call, so that a file that does not need it opens nothing.
  std::function<sqs::Api&()> embedded_broker;
  std::function<HttpRoutes&()> routes;
  /// How the embedded broker's queue URLs start, once it is open.
  std::string embedded_url;
  std::function<std::shared_ptr<sqs::Api>(const ConnectionDefinition&)> connect;
  /// Writes a line to standard output, and ends once it is written.
  std::function<Future<>(std::string_view line)> print;

  /// Optional.
  std::function<void(std::string_view pipeline, std::string_view message_id, const Failure&)> on_failure;
  /// Told while pipelines are being replaced: see HttpRoutes.
  std::function<void(bool)> set_reloading = [](bool /*reloading*/) {};
  Probe* probe = nullptr;
};

}  // namespace millrace::engine
