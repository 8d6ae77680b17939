#include "script/pool.hpp"

#include <algorithm>

#include <pthread.h>

#include "script/limits.hpp"
#include "script/vm.hpp"

namespace millrace::script {
namespace {

constexpr std::size_t most_jobs_in_batch = 256;
constexpr Duration supervise_every = 3ms;
/// In CPU time, so that a thread that is merely waiting for a core is not taken for a stalled one.
constexpr Duration stalled_after = 4ms;
/// A script that has not stopped this long after it should have is caught in a built-in, such as a regular expression.
constexpr Duration grace = 500ms;

/// One core is left to the loop.
std::size_t most_lanes() {
  static const std::size_t lanes = std::clamp(std::thread::hardware_concurrency(), 2U, 5U) - 1;
  return lanes;
}

Duration cpu_time_of(std::thread& thread) {
  clockid_t clock = 0;
  timespec time{};
  if (pthread_getcpuclockid(thread.native_handle(), &clock) == 0) clock_gettime(clock, &time);
  return Seconds(time.tv_sec) + Duration(time.tv_nsec);
}

}  // namespace

Pool::Pool(Loop& loop, Duration linger)
    : loop_(loop),
      hand_over_timer_(loop, [this] { hand_over(); }),
      supervise_timer_(loop, [this] { supervise(); }),
      shared_(std::make_shared<Shared>(linger)) {}

Pool::~Pool() {
  std::unique_lock lock(mutex_);
  shared_->closing = true;
  for (Worker& worker : workers_) {
    worker.progress.interrupted = true;
    worker.wake.notify_one();
    for (const SharedJob& job : worker.batch) job->promise = Promise<Outcome>(loop_);
  }
  shared_->worker_ended.wait_for(lock, grace, [this] { return count(Worker::State::ended) == workers_.size(); });
  join_ended();
  for (Worker& worker : workers_) worker.thread.detach();
}

void Pool::add(SharedJob job) {
  if (gathered_.empty()) hand_over_timer_.start(0s);
  gathered_.push_back(std::move(job));
}

Runner::Stats Pool::stats() const {
  const std::scoped_lock lock(mutex_);
  Runner::Stats stats{.threads = workers_.size(),
                      .slow_scripts = count(Worker::State::on_slow_job) + slow_queue_.size()};
  for (const Worker& worker : workers_) stats.compiled_programs += worker.compiled_programs;
  return stats;
}

void Pool::hand_over() {
  const Time now = loop_.now();
  if (const Time due = pacer_.hand_over_at(now, gathered_.size()); due > now) {
    hand_over_timer_.start_at(due);
    return;
  }
  if (!supervise_timer_.running()) supervise_timer_.start(supervise_every);
  const std::scoped_lock lock(mutex_);
  for (SharedJob& job : gathered_) {
    if (!job->promise.abandoned()) queue_.push_back(std::move(job));
  }
  gathered_.clear();
  dispatch();
}

void Pool::collect() {
  std::vector<Finished> finished;
  {
    const std::scoped_lock lock(mutex_);
    loop_called_ = false;
    finished.swap(finished_);
    join_ended();
  }
  for (auto& [jobs, outcomes] : finished) {
    for (std::size_t index = 0; index < outcomes.size(); ++index) jobs[index]->promise.set(std::move(outcomes[index]));
  }
}

void Pool::join_ended() {
  for (Worker& worker : workers_) {
    if (worker.state == Worker::State::ended) worker.thread.join();
  }
  workers_.remove_if([](const Worker& worker) { return !worker.thread.joinable(); });
}

void Pool::supervise() {
  const std::scoped_lock lock(mutex_);
  for (Worker& worker : workers_) {
    if (worker.state == Worker::State::on_batch) check_for_stall(worker);
    if (worker.state == Worker::State::on_slow_job || worker.state == Worker::State::interrupted)
      check_slow_job(worker);
  }
  std::erase_if(slow_queue_, [](const SharedJob& job) { return job->promise.abandoned(); });
  lanes_ = std::exchange(queue_ran_dry_, queue_.empty()) ? 1 : most_lanes();
  dispatch();
  const bool is_busy =
      std::any_of(workers_.begin(), workers_.end(), [](const Worker& each) { return !each.batch.empty(); });
  if (is_busy || !queue_.empty() || !slow_queue_.empty()) supervise_timer_.start(supervise_every);
}

void Pool::check_for_stall(Worker& worker) {
  const int job = worker.progress.job;
  if (job == Progress::none) return;
  const Duration cpu = cpu_time_of(worker.thread);
  if (std::exchange(worker.seen_job, job) != job) worker.seen_cpu = cpu;
  if (cpu - worker.seen_cpu < stalled_after) return;

  worker.progress.only_job = job;
  requeue_others(worker);
  if (count(Worker::State::on_slow_job) < limits::slow_scripts) {
    worker.state = Worker::State::on_slow_job;
  } else {
    interrupt(worker);
  }
}

/// Outcomes leave JavaScript only at the end of a batch, so the jobs before the slow one start again too. They go
/// first, being quick; the rest of the slow one's program goes last, being suspect.
void Pool::requeue_others(const Worker& worker) {
  const auto slow = worker.batch.begin() + static_cast<std::ptrdiff_t>(worker.slow_index());
  const auto is_suspect = [&](const SharedJob& each) { return each->plan == (*slow)->plan; };
  queue_.insert(queue_.begin(), slow + 1, worker.batch.end());
  Batch suspects;
  std::copy_if(queue_.begin(), queue_.end(), std::back_inserter(suspects), is_suspect);
  std::erase_if(queue_, is_suspect);
  queue_.insert(queue_.begin(), worker.batch.begin(), slow);
  if (!queue_.empty()) queue_.back()->ends_batch = true;
  queue_.insert(queue_.end(), suspects.begin(), suspects.end());
}

void Pool::check_slow_job(Worker& worker) {
  Job& job = *worker.slow_job();
  const int operation = worker.progress.operation;
  if (std::exchange(worker.seen_operation, operation) != operation) worker.seen_since = loop_.now();
  const bool is_in_job = operation != Progress::none && std::cmp_equal(worker.progress.job.load(), worker.slow_index());
  if (is_in_job && !job.promise.abandoned() &&
      loop_.now() - worker.seen_since - grace > job.plan->timeouts[operation]) {
    queue_.push_front(std::make_shared<Job>(job.plan, job.scope, std::move(job.promise), operation));
  }
  if (job.promise.abandoned()) interrupt(worker);
}

void Pool::interrupt(Worker& worker) {
  worker.state = Worker::State::interrupted;
  worker.unwanted = worker.slow_job()->promise.abandoned();
  worker.progress.interrupted = true;
}

void Pool::dispatch() {
  while (!queue_.empty() && count(Worker::State::on_batch) < lanes_) {
    if (!assign(queue_, most_jobs_in_batch, Worker::State::on_batch)) return;
  }
  queue_ran_dry_ |= queue_.empty();
  while (!slow_queue_.empty() && count(Worker::State::on_slow_job) < limits::slow_scripts) {
    if (!assign(slow_queue_, 1, Worker::State::on_slow_job)) return;
  }
}

bool Pool::assign(std::deque<SharedJob>& from, std::size_t most, Worker::State state) {
  // Always the oldest idle worker: its code is the best optimised, and the others get to end.
  auto worker = std::find_if(workers_.begin(), workers_.end(),
                             [](const Worker& each) { return each.state == Worker::State::idle; });
  if (worker == workers_.end()) {
    if (workers_.size() >= limits::threads || !add_worker()) return false;
    worker = std::prev(workers_.end());
  }
  do {
    worker->batch.push_back(std::move(from.front()));
    from.pop_front();
  } while (!std::exchange(worker->batch.back()->ends_batch, false) && !from.empty() && worker->batch.size() < most);
  worker->state = state;
  worker->seen_job = worker->seen_operation = Progress::none;
  worker->progress.only_job = Progress::none;
  worker->progress.interrupted = false;
  worker->wake.notify_one();
  return true;
}

bool Pool::add_worker() {
  Worker& worker = workers_.emplace_back();
  try {
    worker.thread = std::thread([this, &worker, shared = shared_] {
      pthread_setname_np(pthread_self(), "script");
      work(this, worker, *shared);
      const std::scoped_lock lock(shared->mutex);
      worker.state = Worker::State::ended;
      shared->worker_ended.notify_one();
      if (!shared->closing) call_loop();
    });
    return true;
  } catch (const std::system_error&) {
    workers_.pop_back();  // The jobs wait, and the supervisor tries again.
    return false;
  }
}

void Pool::work(Pool* pool, Worker& worker, Shared& shared) {
  Vm vm(worker.progress);
  std::unique_lock lock(shared.mutex);
  const auto is_wanted = [&] { return shared.closing || !worker.batch.empty(); };
  while (!shared.closing) {
    if (!worker.wake.wait_for(lock, shared.linger, is_wanted)) {
      if (&worker != &shared.workers.front()) break;
      lock.unlock();
      vm.tidy();
      lock.lock();
      worker.compiled_programs = vm.compiled_programs();
      worker.wake.wait(lock, is_wanted);
    }
    if (shared.closing) break;
    lock.unlock();
    std::vector<Outcome> outcomes = vm.run(worker.batch);
    lock.lock();
    worker.compiled_programs = vm.compiled_programs();
    if (!shared.closing) pool->finish(worker, std::move(outcomes));
  }
  worker.state = Worker::State::ending;
}

void Pool::finish(Worker& worker, std::vector<Outcome> outcomes) {
  Batch& batch = worker.batch;
  if (worker.state == Worker::State::on_batch) {
    queue_.insert(queue_.begin(), batch.begin() + std::ssize(outcomes), batch.end());
    finished_.push_back({.jobs = std::move(batch), .outcomes = std::move(outcomes)});
  } else if (worker.slow_index() < outcomes.size()) {
    Finished& finished = finished_.emplace_back(Finished{.jobs = {worker.slow_job()}});
    finished.outcomes.push_back(std::move(outcomes[worker.slow_index()]));
  } else if (!worker.unwanted) {
    // A new thread compiles as it goes, so one stall does not prove that a job must wait among the slow ones.
    const SharedJob& job = worker.slow_job();
    (std::exchange(job->was_stopped, true) ? slow_queue_ : queue_).push_back(job);
  }
  batch.clear();
  worker.state = Worker::State::idle;
  call_loop();
  dispatch();
}

void Pool::call_loop() {
  if (std::exchange(loop_called_, true)) return;
  loop_.post([self = std::weak_ptr(self_)] {
    if (const std::shared_ptr<Pool*> pool = self.lock()) (*pool)->collect();
  });
}

std::size_t Pool::count(Worker::State state) const {
  return std::count_if(workers_.begin(), workers_.end(), [state](const Worker& each) { return each.state == state; });
}

}  // namespace millrace::script
