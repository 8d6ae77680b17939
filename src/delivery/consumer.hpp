#pragma once

#include <functional>
#include <span>

#include "base/backoff.hpp"
#include "delivery/queue.hpp"

namespace millrace::delivery {

/// A message in the hands of a pipeline. Its lease is renewed for as long as that lasts.
struct Delivery {
  /// The handler may move the body and the attributes out.
  sqs::ReceivedMessage message;
  /// Set by the handler: the message then stays on its queue.
  std::optional<Error> failure;
  /// Set by the handler when a step has deleted the message or chosen its visibility, which must then stand.
  bool settled = false;
};

/// Gets one message, or several with `batch`. It reports through each Delivery, and does not throw.
using Handler = std::function<Task<>(std::span<Delivery* const>)>;

struct BatchOptions {
  int size = 100;
  Duration wait = 1s;
};

struct ConsumerOptions {
  /// For log lines.
  std::string label;
  int max_messages = 10;
  Seconds wait_time = 20s;
  /// The queue's own, if empty.
  std::optional<Seconds> visibility_timeout;
  bool auto_delete = true;
  /// Runs at once. Follows demand, if empty.
  std::optional<int> concurrency;
  /// Messages a second.
  std::optional<double> rate;
  std::optional<Backoff> backoff;
  std::optional<BatchOptions> batch;
};

/// Polls one queue and hands its messages to a handler, keeping the delivery promises.
class Consumer {
 public:
  Consumer(Loop& loop, Queue& queue, ConsumerOptions options, Handler handler);
  ~Consumer();

  void start();
  /// Stops polling, finishes what has started, hands back what has not, and flushes the deletes.
  /// What still runs near `deadline` is cancelled and handed back.
  Task<> drain(Time deadline);
};

}  // namespace millrace::delivery
