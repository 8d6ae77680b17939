#include "base/background_thread.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace millrace {

struct BackgroundThread::State {
  explicit State(Loop& owner) : loop(owner) {}

  /// Empty once the thread should end.
  std::function<void()> next_job() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [this] { return closing || !jobs.empty(); });
    if (jobs.empty()) return {};
    std::function<void()> job = std::move(jobs.front());
    jobs.pop_front();
    return job;
  }

  void work(const std::weak_ptr<State>& self) {
    while (const std::function<void()> job = next_job()) {
      Result<void> result;
      try {
        job();
      } catch (...) {
        result = to_error(std::current_exception());
      }
      loop.post([self, result] {
        if (const std::shared_ptr<State> state = self.lock()) {
          state->promises.front().set(result);
          state->promises.pop_front();
        }
      });
    }
  }

  Loop& loop;
  std::deque<Promise<>> promises;  // The loop's side; the rest is shared, under the mutex.
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::function<void()>> jobs;
  bool closing = false;
  std::thread thread;
};

BackgroundThread::BackgroundThread(Loop& loop) : state_(std::make_shared<State>(loop)) {
  state_->thread = std::thread(&State::work, state_.get(), std::weak_ptr(state_));
}

BackgroundThread::~BackgroundThread() {
  {
    const std::scoped_lock lock(state_->mutex);
    state_->closing = true;
  }
  state_->changed.notify_one();
  state_->thread.join();
}

Future<> BackgroundThread::run(std::function<void()> job) {
  {
    const std::scoped_lock lock(state_->mutex);
    state_->jobs.push_back(std::move(job));
  }
  state_->changed.notify_one();
  return state_->promises.emplace_back(state_->loop).future();
}

}  // namespace millrace
