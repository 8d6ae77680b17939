#include <csignal>

#include "base/log.hpp"
#include "cli/broker_access.hpp"
#include "cli/pipeline_file.hpp"
#include "cli/real_host.hpp"
#include "cli/service.hpp"
#include "engine/deployment.hpp"
#include "nodes/all.hpp"

namespace millrace::cli {
namespace {

struct RunOptions {
  void declare(Command& command) {
    command.argument("FILE", file, "The pipeline file");
    command.flag("--local", local, "Put every queue on the embedded broker");
    command.flag("--watch", watch, "Reload when the file changes, as on SIGHUP");
    command.option("--http", "ADDR", http, "Where `http` triggers listen, if the file has any");
    command.option("--broker", "ADDR", broker, "Where the embedded broker listens, if the file needs it, or `off`");
    command.option("--grace", grace, "How long messages get to finish after SIGTERM");
    access.declare(command);
    service.declare(command);
  }

  RealHost::Options host_options() const {
    RealHost::Options options{.data_folder = service.data, .http_address = net::parse_address(http)};
    if (broker != "off") options.broker_face = access.face_at(broker);
    return options;
  }

  std::string file;
  bool local = false;
  bool watch = false;
  std::string http = "127.0.0.1:8080";
  std::string broker = "127.0.0.1:9324";
  Duration grace = 25s;
  BrokerAccessOptions access;
  ServiceOptions service;
};

std::string whereabouts(const engine::Placement& placement) {
  if (placement.is_embedded()) return placement.name + " on the embedded broker";
  const engine::ConnectionDefinition& connection = *placement.connection;
  const std::string& where = connection.endpoint.empty() ? connection.region : connection.endpoint;
  return fmt::format("{} on connection {}{}", placement.address, connection.name,
                     where.empty() ? "" : " (" + where + ")");
}

void announce(engine::Runtime& runtime, const admin::Operations& operations) {
  for (const engine::Placement& placement : runtime.file()->placements()) {
    log::info("queue {}: {}", placement.queue == nullptr ? placement.name : placement.queue->key,
              whereabouts(placement));
  }
  for (const std::shared_ptr<engine::Pipeline>& pipeline : runtime.pipelines()) {
    log::info("pipeline {}: {}", pipeline->name(), pipeline->trigger().describe());
  }
  operations.announce();
  log::info("ready: running {}", counted(runtime.pipelines().size(), "pipeline"));
}

Task<> run_until_stopped(net::IoLoop& loop, const RunOptions& options, engine::LoadOptions load_options,
                         std::shared_ptr<const engine::Definition> file) {
  StopRequest stop(loop);
  RealHost host(loop, options.host_options());
  engine::Deployment deployment(host.host(), options.file, std::move(load_options), options.grace);
  admin::Operations operations(loop, host.subject(deployment), options.service.operations());
  host.when_broker_opens([&](broker::Broker& broker) { operations.explain_failures_to(broker); });
  const net::SignalHandler hangup(loop, {SIGHUP}, [&](int /*signal*/) { deployment.reload_soon(); });
  co_await deployment.start(std::move(file));
  if (options.watch) deployment.watch();
  announce(deployment.runtime(), operations);

  co_await stop.wait();
  log::info("stopping: what has started gets {} to finish", format_duration(options.grace));
  TaskGroup closing(loop);
  closing.spawn(host.drain_http(options.grace));
  co_await deployment.drain();
  co_await closing.join();
  co_await operations.drain();
  co_await host.drain_broker();
  log::info("stopped");
}

/// Whatever reads JSON logs must not meet a line of another kind.
std::shared_ptr<const engine::Definition> load_first(const RunOptions& options, const engine::LoadOptions& how) {
  if (options.service.log_format != "json") return load_and_report(options.file, how);
  const engine::Loaded loaded = engine::load_file(options.file, how);
  engine::log_problems(loaded.problems, options.file);
  return loaded.definition;
}

ExitStatus run(const RunOptions& options) {
  options.service.configure_log();
  const engine::LoadOptions load_options{.types = nodes::all(), .local = options.local};
  std::shared_ptr<const engine::Definition> file = load_first(options, load_options);
  if (!file) return bad_usage;
  net::IoLoop loop;
  block_on(loop, run_until_stopped(loop, options, load_options, std::move(file)));
  return success;
}

}  // namespace

void add_run(Command& root) {
  root.add("run", "Run a file's pipelines", run);
}

}  // namespace millrace::cli
