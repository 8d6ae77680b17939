// The broker's core and store, called in process with no HTTP: store_bench FOLDER [SCENARIO...]
// With no arguments it lists the scenarios.

#include <ctime>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>

#include "base/task_group.hpp"
#include "broker/broker.hpp"
#include "net/io_loop.hpp"

namespace millrace {
namespace {

constexpr Duration run_time = 2s;

struct Scenario {
  std::string_view name;
  bool on_disk = true;
  int clients = 64;
  std::size_t batch = 10;
  std::size_t body_bytes = 1024;
  /// Above 0, the queues are FIFO.
  std::size_t groups = 0;
  std::size_t queues = 1;
  std::size_t backlog = 0;
  std::size_t idle_polls = 0;
};

constexpr std::array<Scenario, 11> scenarios{{
    {.name = "memory", .on_disk = false},
    {.name = "batches"},
    {.name = "singles", .batch = 1},
    {.name = "one-client", .clients = 1, .batch = 1},
    {.name = "backlog", .backlog = 1'000'000},
    {.name = "fifo-1", .groups = 1},
    {.name = "fifo-100000", .groups = 100'000},
    {.name = "fifo-backlog", .groups = 100'000, .backlog = 1'000'000},
    {.name = "queues-10000", .queues = 10'000},
    {.name = "polls-10000", .idle_polls = 10'000},
    {.name = "1-MiB", .clients = 16, .batch = 1, .body_bytes = 1U << 20U},
}};

long private_mebibytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "RssAnon:") {
  }
  long kibibytes = 0;
  status >> kibibytes;
  return kibibytes / 1024;
}

class Run {
 public:
  Run(const Scenario& scenario, std::string folder) : scenario_(scenario), folder_(std::move(folder)) {}

  void report() {
    const double first_start = restart();
    side_by_side(scenario_.queues, [this](std::size_t number) { return create(name_of_queue(number)); });
    side_by_side(scenario_.clients, [this](std::size_t) { return fill(); });
    const double next_start = scenario_.on_disk ? restart() : 0;

    block_on(loop_, create("idle"));
    TaskGroup polls(loop_);
    for (std::size_t i = 0; i < scenario_.idle_polls; ++i) polls.spawn(poll_idly());
    const Time start = loop_.now();
    const std::clock_t cpu_start = std::clock();
    side_by_side(scenario_.clients, [&](std::size_t) { return cycle(start + run_time); });
    const auto done = static_cast<double>(deleted_);
    fmt::print(
        "{:<13} {:>8.0f} messages/s {:>7.2f} µs CPU each {:>4} MiB private  start {:.0f} ms, restart {:.0f} ms\n",
        scenario_.name, done / to_seconds(loop_.now() - start), static_cast<double>(std::clock() - cpu_start) / done,
        private_mebibytes(), first_start, next_start);
  }

 private:
  /// In milliseconds.
  double restart() {
    broker_.reset();
    const Time start = loop_.now();
    broker_.emplace(loop_, broker::BrokerOptions{scenario_.on_disk ? std::optional(folder_) : std::nullopt});
    return to_seconds(loop_.now() - start) * 1000;
  }

  void side_by_side(std::size_t count, const std::function<Task<>(std::size_t)>& make) {
    std::vector<Task<>> tasks;
    tasks.reserve(count);
    for (std::size_t i = 0; i < count; ++i) tasks.push_back(make(i));
    block_on(loop_, when_all(loop_, std::move(tasks)));
  }

  std::string name_of_queue(std::size_t number) const {
    return fmt::format("q{}{}", number % scenario_.queues, scenario_.groups > 0 ? ".fifo" : "");
  }

  Task<> create(std::string name) {
    sqs::CreateQueueRequest request{.name = std::move(name)};
    if (request.name.ends_with(".fifo")) request.attributes["FifoQueue"] = "true";
    co_await broker_->create_queue(request);
  }

  std::vector<sqs::OutgoingMessage> new_batch() const {
    return std::vector<sqs::OutgoingMessage>(scenario_.batch, {.body = std::string(scenario_.body_bytes, 'x')});
  }

  Task<> send(const std::string& queue, std::vector<sqs::OutgoingMessage>& batch) {
    for (sqs::OutgoingMessage& message : batch) {
      ++sent_;
      if (scenario_.groups == 0) continue;
      message.group_id = std::to_string(sent_ % scenario_.groups);
      message.dedup_id = std::to_string(sent_);
    }
    co_await broker_->send(queue, batch);
  }

  Task<> fill() {
    std::vector<sqs::OutgoingMessage> batch = new_batch();
    while (sent_ < scenario_.backlog) co_await send(name_of_queue(0), batch);
  }

  Task<> poll_idly() { co_await broker_->receive({.queue_url = "idle", .wait_seconds = 20}); }

  Task<> cycle(Time end) {
    std::vector<sqs::OutgoingMessage> batch = new_batch();
    while (loop_.now() < end) {
      const sqs::ReceiveRequest request{.queue_url = name_of_queue(cycles_++), .max_messages = scenario_.batch};
      co_await send(request.queue_url, batch);
      std::vector<std::string> handles;
      for (sqs::ReceivedMessage& message : co_await broker_->receive(request)) {
        handles.push_back(std::move(message.receipt_handle));
      }
      if (!handles.empty()) co_await broker_->delete_messages(request.queue_url, handles);
      deleted_ += handles.size();
    }
  }

  const Scenario& scenario_;
  std::string folder_;
  net::IoLoop loop_;
  std::optional<broker::Broker> broker_;
  std::size_t sent_ = 0;
  std::size_t deleted_ = 0;
  std::size_t cycles_ = 0;
};

}  // namespace
}  // namespace millrace

int main(int argc, char** argv) try {
  const std::vector<std::string_view> arguments(argv + 1, argv + argc);
  if (arguments.empty()) {
    for (const millrace::Scenario& scenario : millrace::scenarios) fmt::print("{}\n", scenario.name);
    return 0;
  }
  for (const millrace::Scenario& scenario : millrace::scenarios) {
    if (arguments.size() > 1 && !std::ranges::contains(arguments, scenario.name)) continue;
    const std::string folder = fmt::format("{}/store-bench-{}", arguments.front(), millrace::secret_token());
    millrace::Run(scenario, folder).report();
    std::filesystem::remove_all(folder);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
