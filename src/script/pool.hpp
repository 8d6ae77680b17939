#pragma once

#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

#include "script/job.hpp"
#include "script/pacer.hpp"
#include "script/progress.hpp"
#include "script/runner.hpp"

namespace millrace::script {

/// The threads that run scripts. One usually does it all, a batch at a time. When a job holds that thread up, the job
/// keeps the thread, and the rest of its batch starts again on another.
class Pool {
 public:
  Pool(Loop& loop, Duration linger);
  ~Pool();

  /// Like every public member, for the loop's thread only.
  void add(SharedJob job);
  Runner::Stats stats() const;

 private:
  using Batch = std::vector<SharedJob>;

  struct Worker {
    enum class State { idle, on_batch, on_slow_job, interrupted, ending, ended };

    std::size_t slow_index() const { return std::max(progress.only_job.load(), 0); }
    const SharedJob& slow_job() const { return batch[slow_index()]; }

    State state = State::idle;
    std::thread thread;
    std::condition_variable wake;
    Progress progress;
    /// Empty while it is idle. The worker reads it without the lock, so nobody else changes it until then.
    Batch batch;
    /// The job that the supervisor last saw it on, and how much CPU time it had used when that was first seen.
    int seen_job = Progress::none;
    Duration seen_cpu{};
    /// For a slow job: the operation that the supervisor last saw it in, and since when.
    int seen_operation = Progress::none;
    Time seen_since;
    /// Nobody waits for the job that was interrupted.
    bool unwanted = false;
    std::size_t compiled_programs = 0;
  };

  /// What a thread that is caught in a built-in still needs once the pool has gone.
  struct Shared {
    Duration linger;
    std::mutex mutex;
    std::condition_variable worker_ended;
    std::list<Worker> workers;
    bool closing = false;
  };

  /// The outcomes are those of the first jobs.
  struct Finished {
    Batch jobs;
    std::vector<Outcome> outcomes;
  };

  // On the loop.
  void hand_over();
  void collect();
  void join_ended();
  void supervise();
  void check_for_stall(Worker& worker);
  void requeue_others(const Worker& worker);
  void check_slow_job(Worker& worker);
  static void interrupt(Worker& worker);

  // On a worker's thread.
  /// `pool` may be gone once `shared` says that it is closing.
  static void work(Pool* pool, Worker& worker, Shared& shared);
  void finish(Worker& worker, std::vector<Outcome> outcomes);
  void call_loop();

  // On either, with the lock held.
  void dispatch();
  bool assign(std::deque<SharedJob>& from, std::size_t most, Worker::State state);
  bool add_worker();
  std::size_t count(Worker::State state) const;

  Loop& loop_;
  Batch gathered_;
  Pacer pacer_;
  Timer hand_over_timer_;
  Timer supervise_timer_;
  /// Lets an action that was posted to the loop tell whether the pool is still there.
  const std::shared_ptr<Pool*> self_ = std::make_shared<Pool*>(this);

  const std::shared_ptr<Shared> shared_;
  /// Guards all that follows.
  std::mutex& mutex_ = shared_->mutex;
  std::list<Worker>& workers_ = shared_->workers;
  std::deque<SharedJob> queue_;
  /// Jobs that proved slow when too many others were.
  std::deque<SharedJob> slow_queue_;
  std::vector<Finished> finished_;
  /// How many workers may run batches at once.
  std::size_t lanes_ = 1;
  bool queue_ran_dry_ = true;
  bool loop_called_ = false;
};

}  // namespace millrace::script
