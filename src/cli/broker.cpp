#include "broker/broker.hpp"

#include "base/log.hpp"
#include "base/task_group.hpp"
#include "cli/broker_access.hpp"
#include "cli/pipeline_file.hpp"
#include "cli/service.hpp"

namespace millrace::cli {
namespace {

struct BrokerCommandOptions {
  void declare(Command& command) {
    command.option("--listen", "ADDR", listen, "Where to serve SQS's API");
    command.flag("--memory", memory, "Keep nothing on disk: all queues go when the broker ends");
    command.flag("--strict", strict, "Add AWS's 60 s waits after a purge and after a queue's deletion");
    access.declare(command);
    service.declare(command);
  }

  std::string listen = "127.0.0.1:9324";
  bool memory = false;
  bool strict = false;
  BrokerAccessOptions access;
  ServiceOptions service;
};

Task<> serve_until_stopped(net::IoLoop& loop, const BrokerCommandOptions& options) {
  StopRequest stop(loop);
  broker::HttpFaceOptions face_options = options.access.face_at(options.listen);
  broker::BrokerOptions broker_options{.strict = options.strict};
  if (!options.memory) broker_options.data_folder = options.service.data;
  broker::Broker broker(loop, std::move(broker_options));
  broker::HttpFace face(loop, broker, std::move(face_options));
  admin::OperationsOptions operations_options = options.service.operations();
  operations_options.data_folder = broker.options().data_folder;
  const admin::Subject subject{
      .loop = loop, .broker = [&] { return &broker; }, .broker_url = [&] { return face.url(); }};
  admin::Operations operations(loop, subject, operations_options);
  operations.explain_failures_to(broker);
  log::info("broker listening on {}, with its data in {}", face.url(), broker.options().data_folder.value_or("memory"));
  operations.announce();
  log::info("ready: serving {}", counted(broker.summaries().size(), "queue"));

  co_await stop.wait();
  co_await operations.drain();
  co_await face.drain();
  log::info("stopped");
}

ExitStatus run_broker(const BrokerCommandOptions& options) {
  options.service.configure_log();
  net::IoLoop loop;
  block_on(loop, serve_until_stopped(loop, options));
  return success;
}

}  // namespace

void add_broker(Command& root) {
  root.add("broker", "Run only the embedded broker, a durable SQS for any AWS SDK", run_broker);
}

}  // namespace millrace::cli
