#pragma once

#include <deque>
#include <list>
#include <map>

#include <gmock/gmock.h>

#include "base/log.hpp"
#include "base/task_group.hpp"
#include "base/virtual_loop.hpp"
#include "broker/broker.hpp"
#include "delivery/consumer.hpp"
#include "support/faulty_sqs.hpp"

namespace millrace::delivery {

using Action = test::FaultySqs::Action;
using Bodies = std::vector<std::string>;
using Step = std::function<Task<>(Delivery&)>;

struct QueueSettings {
  bool fifo = false;
  int visibility_timeout = 30;
  /// If above zero, the queue has a dead-letter queue.
  int dead_letter_after = 0;
};

/// A queue on a broker behind a network, on the virtual clock, and the replicas that consume it.
class World {
 public:
  struct Replica {
    Replica(World& world, ConsumerOptions options, Handler handler);

    Queue queue;
    Consumer consumer;
  };

  explicit World(QueueSettings settings = {}, std::uint64_t seed = 1);

  /// Straight into the broker. On a FIFO queue a body's group is what comes before its `-`.
  void put(const Bodies& bodies);
  /// `prefix0`, `prefix1` and so on.
  void put(int count, const std::string& prefix = "m");
  /// Puts `count` messages in the background, one every `gap`.
  void trickle(int count, Duration gap);

  /// Starts a replica that runs `step` on each message.
  Consumer& consume(Step step, ConsumerOptions options = {});
  Consumer& consume_batches(Handler handler, ConsumerOptions options);
  /// A step that takes so long, and then fails if `verdict` gives a reason.
  Step taking(Duration duration, std::function<std::optional<Error>(const Delivery&)> verdict = {});
  /// A Queue of its own, as another process would have.
  Queue& connect();
  void kill(const Consumer& consumer);

  /// Runs until so many runs have succeeded, and says how long that took. The test fails after `limit`.
  Duration run_until_done(std::size_t count, Duration limit = 10min);
  Duration drain(Consumer& consumer, Duration grace = 25s);

  int visible() { return count("ApproximateNumberOfMessages"); }
  int hidden() { return count("ApproximateNumberOfMessagesNotVisible"); }
  int stored() { return visible() + hidden(); }
  /// Receives and deletes all that is visible.
  std::vector<sqs::ReceivedMessage> take(const std::string& queue_url);
  Bodies take_bodies(const std::string& queue_url);
  int log_lines_with(std::string_view text) const;

  VirtualLoop loop;
  broker::Broker broker;
  test::FaultySqs network;
  std::string name;
  std::string url;
  std::string dead_url;
  /// By body.
  std::map<std::string, int> runs;
  Bodies done;
  std::vector<std::string> log_lines;
  std::list<Replica> replicas;

 private:
  int count(const std::string& attribute);
  Task<> store(Bodies bodies);
  Task<> run_step(Step step, Delivery& delivery);

  int stored_ = 0;
  log::Capture capture_;
  std::deque<Queue> connections_;
  TaskGroup producers_;
};

inline Error plain_failure() {
  return {ErrorType::failed, "the step failed"};
}

inline Error denied() {
  return sqs::make_error("AccessDenied", "not allowed");
}

/// Fails calls of one action.
inline test::FaultySqs::Fault on(Action action, const Error& error) {
  return [action, error](Action called) { return called == action ? std::optional(error) : std::nullopt; };
}

/// Fails the bodies that start with `prefix`.
inline auto failing(const std::string& prefix, const Error& error = plain_failure()) {
  return [prefix, error](const Delivery& delivery) {
    return delivery.message.body.starts_with(prefix) ? std::optional(error) : std::nullopt;
  };
}

inline std::string group_of(const std::string& body) {
  return body.substr(0, body.find('-'));
}

}  // namespace millrace::delivery
