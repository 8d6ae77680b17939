#pragma once

#include <functional>
#include <span>

#include "delivery/consumer_options.hpp"
#include "delivery/consumer_stats.hpp"
#include "delivery/delivery.hpp"
#include "delivery/queue.hpp"

namespace millrace::delivery {

class Dispatcher;

/// Gets one message, or several with `batch`. It reports through each Delivery, and does not throw.
using Handler = std::function<Task<>(std::span<Delivery* const>)>;

/// Polls one queue and hands its messages to a handler, keeping the delivery promises.
class Consumer {
 public:
  Consumer(Loop& loop, Queue& queue, ConsumerOptions options, Handler handler);
  ~Consumer();

  void start();
  /// Stops polling, lets what has started finish, and hands back what has not.
  void pause();
  void resume();
  /// Stops polling, finishes what has started, hands back what has not, and flushes the deletes.
  /// What still runs near `deadline` is cancelled and handed back.
  Task<> drain(Time deadline);

  ConsumerStats stats() const;

 private:
  std::unique_ptr<Dispatcher> dispatcher_;
};

}  // namespace millrace::delivery
