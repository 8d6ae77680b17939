#include "nodes/world.hpp"

#include "base/text.hpp"
#include "engine/file/load.hpp"
#include "nodes/all.hpp"

namespace millrace::test {

World::World()
    : service([](const net::HttpRequest& /*request*/) { return net::HttpResponse{.body = R"({"ok":true})"}; }),
      capture_([this](log::Level /*level*/, std::string_view line) { logged.append(line) += '\n'; }) {
  host.network = &network;
  host.service = [this](const net::Origin& /*origin*/, const net::HttpRequest& request) { return serve(request); };
  host.host().on_failure = [this](auto /*pipeline*/, auto /*id*/, const engine::Failure& failure) {
    failures.push_back(failure);
  };
}

void World::start(const std::string& yaml) {
  const engine::Loaded loaded = engine::load(yaml, {nodes::all()});
  std::string problems;
  for (const engine::Problem& problem : loaded.problems.all()) problems += problem.describe("file") + '\n';
  if (!loaded.definition) throw Error(ErrorType::configuration, problems + yaml);
  block_on(loop, runtime.apply(loaded.definition, 25s));
}

void World::start_steps(const std::string& steps, const std::string& trigger, const std::string& more) {
  std::string yaml = R"(
queues:
  in: {dead_letter: {queue: dead, after: 3}}
  out: {}
  dead: {}
  in-fifo: {fifo: true}
  out-fifo: {fifo: true}
pipelines:
  p:
    trigger: {)" + trigger +
                     "}\n    steps:\n";
  for (const std::string_view line : split(steps, '\n')) yaml.append("      ").append(line) += '\n';
  start(yaml + more);
}

void World::feed(const Strings& bodies) {
  for (const std::string& body : bodies) put("in", {body});
  loop.run_for(5s);
}

void World::put(const std::string& queue, sqs::OutgoingMessage message) {
  if (message.group_id && !message.dedup_id) message.dedup_id = format_uuid(loop.random().uuid());
  block_on(loop, broker.send_message(queue, message));
}

Strings World::bodies(const std::string& queue) {
  Strings all;
  for (sqs::ReceivedMessage& message : messages(queue)) all.push_back(std::move(message.body));
  return all;
}

net::HttpResponse World::request(net::HttpRequest request) {
  return block_on(loop, host.routes.serve(request));
}

Task<net::HttpResponse> World::serve(const net::HttpRequest& request) {
  calls.push_back(request);
  most_calls_at_once = std::max(most_calls_at_once, ++calls_at_once_);
  const std::shared_ptr<void> leave(nullptr, [this](void* /*nothing*/) { --calls_at_once_; });
  co_await Sleep(loop, service_delay);
  co_return service(request);
}

}  // namespace millrace::test
