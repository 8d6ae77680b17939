#pragma once

#include <deque>
#include <memory>

#include "base/future.hpp"

namespace millrace {

/// Lets a fixed number of coroutines in at once, in order of arrival. It outlives its permits.
class Semaphore {
 public:
  struct Release {
    void operator()(Semaphore* semaphore) const { semaphore->release(); }
  };
  using Permit = std::unique_ptr<Semaphore, Release>;

  Semaphore(Loop& loop, std::size_t permits) : loop_(loop), free_(permits) {}

  Future<Permit> acquire();

 private:
  void release();

  Loop& loop_;
  std::size_t free_;
  std::deque<Promise<Permit>> waiting_;
};

}  // namespace millrace
