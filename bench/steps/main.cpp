// steps_bench FILE BODY...: runs each body through the steps of the file's only pipeline, with no trigger, and prints
// the CPU time of the whole process for one message, in microseconds. A body in a .txt file is text, and any other
// JSON.

#include <algorithm>
#include <ctime>

#include <fcntl.h>
#include <fmt/core.h>

#include "admin/rehearsal/samples.hpp"
#include "base/file.hpp"
#include "engine/deployment.hpp"
#include "engine/line_output.hpp"
#include "engine/provisioning.hpp"
#include "net/http_client.hpp"
#include "net/io_loop.hpp"
#include "nodes/all.hpp"

namespace millrace {
namespace {

Task<> run_message(engine::Pipeline& pipeline, const Value& body) {
  admin::SampleSource source(pipeline.loop(), {}, "");
  engine::Message message;
  message.set_body(body);
  const engine::Ending ending = co_await pipeline.run(source, std::move(message));
  if (ending.failure) throw Error(ending.failure->error);
}

/// As under a backlog: up to 100 messages or 4 MiB at once.
double cpu_microseconds_each(engine::Pipeline& pipeline, const Value& body, Duration span) {
  const std::size_t at_once = std::min<std::size_t>(100, (std::size_t{4} << 20U) / body.bytes().size());
  const Time end = pipeline.loop().now() + span;
  const std::clock_t start = std::clock();
  std::size_t count = 0;
  for (; pipeline.loop().now() < end; count += at_once) {
    std::vector<Task<>> runs;
    while (runs.size() < at_once) runs.push_back(run_message(pipeline, body));
    block_on(pipeline.loop(), when_all(pipeline.loop(), std::move(runs)));
  }
  return 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / static_cast<double>(count);
}

void measure(const std::string& path, std::span<char*> body_paths) {
  const engine::Loaded loaded = engine::load_file(path, {nodes::all()});
  if (!loaded.definition) throw Error(ErrorType::configuration, loaded.problems.all().begin()->describe(path));
  net::IoLoop loop;
  script::Runner scripts(loop, script::Runner::Threads::pool);
  net::HttpClient http(loop, {});
  broker::Broker broker(loop, {});
  engine::LineOutput output(loop, open("/dev/null", O_WRONLY));
  engine::Host host{.loop = loop,
                    .scripts = scripts,
                    .http = http,
                    .io = &loop,
                    .embedded_broker = [&]() -> sqs::Api& { return broker; },
                    .print = [&](std::string_view line) { return output.write(line); }};
  block_on(loop, engine::provision_embedded(*loaded.definition, host.embedded_broker));
  engine::QueueDirectory queues(host);
  engine::Pipeline pipeline(host, queues, loaded.definition, loaded.definition->pipelines.front());
  for (const std::string_view body_path : body_paths) {
    std::string text = read_file(body_path);
    const Value body = body_path.ends_with(".txt") ? Value::string(std::move(text)) : Value::from_json(std::move(text));
    // The best of several, since the first includes JavaScript's compilers.
    std::array<double, 4> rounds{};
    for (double& round : rounds) round = cpu_microseconds_each(pipeline, body, 80ms);
    fmt::print("{}\n", std::ranges::min(rounds));
  }
}

}  // namespace
}  // namespace millrace

int main(int argc, char** argv) {
  try {
    if (argc < 3) throw std::invalid_argument("usage: steps_bench FILE BODY...");
    millrace::measure(argv[1], std::span(argv, argc).subspan(2));
  } catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
  }
}
