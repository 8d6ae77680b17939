#pragma once

#include <list>
#include <vector>

#include "base/future.hpp"
#include "base/signal.hpp"
#include "base/task.hpp"

namespace millrace {

/// Owns tasks that run side by side, and cancels those still running when it is destroyed.
/// As a member, declare it last, so that its tasks end before what they use.
class TaskGroup {
 public:
  explicit TaskGroup(Loop& loop) : emptied_(loop) {}
  TaskGroup(const TaskGroup&) = delete;
  TaskGroup& operator=(const TaskGroup&) = delete;
  ~TaskGroup() { cancel(); }

  /// Runs `task` up to its first wait. It handles its own failures: one that escapes is logged as a bug.
  void spawn(Task<> task);
  /// Not from inside one of the group's own tasks.
  void cancel();
  /// Waits until no task is left.
  Task<> join();
  std::size_t size() const { return running_.size(); }

 private:
  struct Member;
  using Members = std::list<std::coroutine_handle<>>;

  Member run(Task<> task, Members::iterator place);

  Members running_;
  Signal emptied_;
};

/// Runs all of `tasks` to their ends, then throws the failure of the first in the list that failed, if any did.
Task<> when_all(Loop& loop, std::vector<Task<>> tasks);

namespace detail {
template <class T>
Task<> fulfil(Promise<T>& promise, Task<T> task) {
  promise.set(co_await attempt(std::move(task)));
}
}  // namespace detail

/// Gives the result of `task`, or cancels it after `limit` and throws what `make_error` returns.
template <class T, class MakeError>
Task<T> with_timeout(Loop& loop, Duration limit, Task<T> task, MakeError make_error) {
  Promise<T> promise(loop);
  Future<T> result = promise.future();
  Task<> running = detail::fulfil(promise, std::move(task));
  Timer timer(loop, [&promise, &make_error] { promise.set(make_error()); });
  running.start();
  if (!running.done()) timer.start(limit);
  co_return co_await result;
}

/// Runs the loop until `task` ends: the way in from `main` or a test.
template <class T>
T block_on(Loop& loop, Task<T> task) {
  task.start();
  loop.run_until([&] { return task.done(); });
  return task.await_resume();
}

template <class T>
T block_on(Loop& loop, Future<T> future) {
  loop.run_until([&] { return future.await_ready(); });
  return future.await_resume();
}

}  // namespace millrace
