#include "base/semaphore.hpp"

namespace millrace {

Future<Semaphore::Permit> Semaphore::acquire() {
  Promise<Permit> promise(loop_);
  Future<Permit> permit = promise.future();
  if (free_ > 0) {
    --free_;
    promise.set(Permit(this));
  } else {
    waiting_.push_back(std::move(promise));
  }
  return permit;
}

void Semaphore::release() {
  while (!waiting_.empty() && waiting_.front().abandoned()) waiting_.pop_front();
  if (waiting_.empty()) {
    ++free_;
    return;
  }
  waiting_.front().set(Permit(this));
  waiting_.pop_front();
}

}  // namespace millrace
