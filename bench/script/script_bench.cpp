// CPU time is that of the whole process, so it includes the hand-over, the collector and the compiler.

#include <deque>

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "base/task.hpp"
#include "net/io_loop.hpp"
#include "script/runner.hpp"

namespace millrace::script {
namespace {

net::IoLoop loop;
Runner runner(loop, Runner::Threads::pool);

/// Twelve line items make 1 KiB.
Value order(std::int64_t number, std::int64_t bytes) {
  std::string text = fmt::format(R"({{"id":"order-{}","customer":"customer-42","currency":"EUR","items":[)", number);
  for (int line = 0; std::ssize(text) < bytes - 64; ++line) {
    text += fmt::format(R"({{"sku":"SKU-{:06}","name":"Article number {:05}","quantity":{},"price":{}.95}},)", line,
                        line, 1 + (line % 5), 10 + (line % 80));
  }
  text.back() = ']';
  return Value::from_json(text + fmt::format(R"(,"total":{}.37}})", 100 + number));
}

Task<> run_all(const Program& program, const std::vector<Value>& bodies) {
  std::vector<Future<Outcome>> futures;
  futures.reserve(bodies.size());
  for (const Value& body : bodies) futures.push_back(runner.run(program, {.body = body}));
  for (Future<Outcome>& future : futures) {
    const Outcome outcome = co_await future;
    if (outcome.failure) throw Error(*outcome.failure);
  }
}

/// The arguments are the size of a body, and how many messages arrive in one turn of the loop.
void script(benchmark::State& state, const std::vector<Operation>& operations) {
  const Program program(operations);
  std::vector<Value> bodies;
  while (std::ssize(bodies) < state.range(1)) bodies.push_back(order(std::ssize(bodies), state.range(0)));
  while (state.KeepRunningBatch(state.range(1))) {
    Task<> task = run_all(program, bodies);
    task.start();
    loop.run_until([&] { return task.done(); });
    task.await_resume();
  }
  state.SetBytesProcessed(state.iterations() * std::ssize(bodies.front().bytes()));
}

/// 80,000 messages a second, ten at a time, as replies from SQS bring them. With no operations it runs no script, and
/// shows what the ticking itself costs.
void stream(benchmark::State& state, const std::vector<Operation>& operations) {
  const Program program(operations);
  const std::vector<Value> bodies(operations.empty() ? 0 : 10, order(1, 1024));
  std::deque<Task<>> tasks;
  Timer tick(loop, [] {});
  for (Time due = loop.now(); state.KeepRunningBatch(10); due += 125us) {
    tick.start_at(due);
    loop.run_until([&] { return !tick.running(); });
    tasks.emplace_back(run_all(program, bodies)).start();
    for (; !tasks.empty() && tasks.front().done(); tasks.pop_front()) tasks.front().await_resume();
  }
}

std::vector<Operation> sets(int count, const std::string& expression) {
  std::vector<Operation> operations;
  operations.reserve(count);
  for (int index = 0; index < count; ++index)
    operations.push_back({Set{{{fmt::format("field{}", index), expression}}}});
  return operations;
}

void all_threads(benchmark::internal::Benchmark* each) {
  each->MeasureProcessCPUTime()->UseRealTime()->Unit(benchmark::kMicrosecond);
}

void usual(benchmark::internal::Benchmark* each) {
  each->Apply(all_threads)->Args({1024, 100});
}

void large(benchmark::internal::Benchmark* each) {
  each->Apply(usual)->Args({1 << 20, 1})->Args({10 << 20, 1});
}

const Operation positive{Filter{"body.total > 0"}};
const Operation tax{Set{{{"tax", "body.total * 0.2"}}}};
const std::string sum = "body.items.reduce((sum, line) => sum + line.price, 0)";

BENCHMARK_CAPTURE(stream, no_script, {})->Apply(all_threads);
BENCHMARK_CAPTURE(stream, filter, {positive})->Apply(all_threads);
BENCHMARK_CAPTURE(stream, filter_and_set, {positive, tax})->Apply(all_threads);
BENCHMARK_CAPTURE(script, filter, {positive})->Apply(large)->Args({1024, 10})->Args({1024, 1});
BENCHMARK_CAPTURE(script, filter_and_set, {positive, tax})->Apply(large)->Args({1024, 10});
BENCHMARK_CAPTURE(script, filter_on_whole_body, {{Filter{"body['total'] > 0"}}})->Apply(usual);
BENCHMARK_CAPTURE(script, one_set, sets(1, "body.total * 0.2"))->Apply(usual);
BENCHMARK_CAPTURE(script, ten_sets, sets(10, "body.total * 0.2"))->Apply(usual);
BENCHMARK_CAPTURE(script, one_sum, sets(1, sum))->Apply(usual);
BENCHMARK_CAPTURE(script, ten_sums, sets(10, sum))->Apply(usual);
BENCHMARK_CAPTURE(script, function, {{Function{"for (const line of body.items) line.quantity += 1"}}})->Apply(large);
BENCHMARK_CAPTURE(script, template_values, {{Evaluate{{"body.customer", "body.id"}}}})->Apply(large);

}  // namespace
}  // namespace millrace::script
