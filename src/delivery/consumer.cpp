#include "delivery/consumer.hpp"

#include "delivery/dispatcher.hpp"

namespace millrace::delivery {

Consumer::Consumer(Loop& loop, Queue& queue, ConsumerOptions options, Handler handler)
    : dispatcher_(std::make_unique<Dispatcher>(loop, queue, std::move(options), std::move(handler))) {}

Consumer::~Consumer() = default;

void Consumer::start() {
  dispatcher_->start();
}

void Consumer::pause() {
  dispatcher_->pause();
}

void Consumer::resume() {
  dispatcher_->resume();
}

Task<> Consumer::drain(Time deadline) {
  return dispatcher_->drain(deadline);
}

ConsumerStats Consumer::stats() const {
  return dispatcher_->stats();
}

}  // namespace millrace::delivery
