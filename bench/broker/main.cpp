// broker_load url=QUEUE_URL [seconds=3 | fill=MESSAGES] [connections=64] [batch=10] [bytes=1024] [groups=0] [query=0]
//
// Each connection loops send, receive, delete. Prints the messages a second that went through all three.
// With `fill` it only sends that many.

#include <map>

#include <fmt/core.h>

#include "base/task_group.hpp"
#include "base/text.hpp"
#include "broker/load_requests.hpp"
#include "net/http_client.hpp"
#include "net/url.hpp"

namespace millrace::bench {
namespace {

class Load {
 public:
  explicit Load(const Workload& workload)
      : requests_(workload), origin_(net::parse_url(workload.queue_url).origin), batch_(workload.batch) {}

  double cycle_for(Duration duration, int connections) {
    const Time end = loop_.now() + duration;
    run(connections, [&] { return cycle_until(end); });
    return static_cast<double>(messages_) / to_seconds(duration);
  }

  double fill(int messages, int connections) {
    const Time start = loop_.now();
    run(connections, [&] { return send_until(messages); });
    return static_cast<double>(messages_) / to_seconds(loop_.now() - start);
  }

 private:
  void run(int connections, const std::function<Task<>()>& work) {
    std::vector<Task<>> tasks;
    tasks.reserve(connections);
    for (int count = 0; count < connections; ++count) tasks.push_back(work());
    block_on(loop_, when_all(loop_, std::move(tasks)));
  }

  /// Any failure, even of one entry, spoils the run.
  Task<std::string> call(const net::HttpRequest& request) {
    net::HttpResponse response = co_await client_.send(origin_, request, 60s);
    if (response.status != 200 || response.body.contains("SenderFault")) {
      throw Error(ErrorType::http, fmt::format("status {}: {:.300}", response.status, response.body));
    }
    co_return std::move(response.body);
  }

  Task<> cycle_until(Time end) {
    net::HttpRequest send;
    const net::HttpRequest receive = requests_.receive();
    while (loop_.now() < end) {
      requests_.prepare_send(send);
      co_await call(send);
      const std::string reply = co_await call(receive);
      const std::vector<std::string_view> handles = requests_.handles_in(reply);
      if (handles.empty()) continue;
      const net::HttpRequest remove = requests_.remove(handles);
      co_await call(remove);
      if (loop_.now() < end) messages_ += std::ssize(handles);
    }
  }

  Task<> send_until(int messages) {
    net::HttpRequest send;
    while (messages_ < messages) {
      messages_ += batch_;
      requests_.prepare_send(send);
      co_await call(send);
    }
  }

  net::IoLoop loop_;
  net::HttpClient client_{loop_};
  Requests requests_;
  net::Origin origin_;
  int batch_;
  std::int64_t messages_ = 0;
};

double measure(std::map<std::string_view, std::string_view> settings) {
  const auto number = [&](std::string_view name, int usual) {
    return parse_number<int>(settings[name]).value_or(usual);
  };
  Load load({.queue_url = std::string(settings["url"]),
             .query = number("query", 0) != 0,
             .batch = number("batch", 10),
             .body_bytes = static_cast<std::size_t>(number("bytes", 1024)),
             .groups = number("groups", 0)});
  const int connections = number("connections", 64);
  if (const int messages = number("fill", 0)) return load.fill(messages, connections);
  return load.cycle_for(Seconds(number("seconds", 3)), connections);
}

}  // namespace
}  // namespace millrace::bench

int main(int count, char** arguments) try {
  std::map<std::string_view, std::string_view> settings;
  for (const std::string_view argument : std::span(arguments + 1, count - 1)) {
    settings[argument.substr(0, argument.find('='))] = argument.substr(argument.find('=') + 1);
  }
  fmt::print("{:.0f}\n", millrace::bench::measure(std::move(settings)));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
