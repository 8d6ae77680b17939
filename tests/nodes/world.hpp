#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "admin/rehearsal/virtual_host.hpp"
#include "base/log.hpp"
#include "base/task_group.hpp"
#include "engine/runtime.hpp"
#include "support/faulty_sqs.hpp"

namespace millrace::test {

using Strings = std::vector<std::string>;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// The real engine and broker on a virtual clock. Pipelines reach the broker through `network`.
class World : public testing::Test {
 protected:
  World();

  void start(const std::string& yaml);
  /// A pipeline `p` from the queue `in`; `out`, `dead` and the FIFO queues `in-fifo` and `out-fifo` exist too.
  void start_steps(const std::string& steps, const std::string& trigger = "sqs: in", const std::string& more = "");
  /// Sends the bodies to `in`, and lets five seconds pass: time for one delivery, but not for two.
  void feed(const Strings& bodies);

  void put(const std::string& queue, sqs::OutgoingMessage message);
  std::vector<sqs::ReceivedMessage> messages(const std::string& queue) { return host.messages_on(queue); }
  Strings bodies(const std::string& queue);
  net::HttpResponse request(net::HttpRequest request);

  admin::VirtualHost host;
  VirtualLoop& loop = host.loop;
  broker::Broker& broker = host.broker;
  FaultySqs network{loop, broker};

  /// What `http` steps call. It takes `service_delay` to answer.
  std::function<net::HttpResponse(const net::HttpRequest&)> service;
  Duration service_delay = 10ms;
  std::vector<net::HttpRequest> calls;
  int most_calls_at_once = 0;

  Strings& printed = host.printed;
  std::string logged;
  std::vector<engine::Failure> failures;

 private:
  Task<net::HttpResponse> serve(const net::HttpRequest& request);

  int calls_at_once_ = 0;
  log::Capture capture_;

 protected:
  engine::Runtime runtime{host.host()};
};

}  // namespace millrace::test
