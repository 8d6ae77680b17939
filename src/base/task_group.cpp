#include "base/task_group.hpp"

#include "base/log.hpp"

namespace millrace {

/// A coroutine that frees itself when it ends.
struct TaskGroup::Member {
  struct promise_type {
    Member get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() const noexcept { return {}; }
    std::suspend_never final_suspend() const noexcept { return {}; }
    void return_void() const {}
    void unhandled_exception() const { std::terminate(); }
  };

  std::coroutine_handle<> handle;
};

TaskGroup::Member TaskGroup::run(Task<> task, Members::iterator place) {
  try {
    co_await Task<>(std::move(task));
  } catch (...) {
    log::error("a background task failed: {}", to_error(std::current_exception()).describe());
  }
  running_.erase(place);
  if (running_.empty()) emptied_.notify_all();
}

void TaskGroup::spawn(Task<> task) {
  const auto place = running_.emplace(running_.end());
  const std::coroutine_handle<> member = run(std::move(task), place).handle;
  *place = member;
  member.resume();
}

void TaskGroup::cancel() {
  while (!running_.empty()) {
    const std::coroutine_handle<> last = running_.back();
    running_.pop_back();
    last.destroy();
  }
  emptied_.notify_all();
}

Task<> TaskGroup::join() {
  while (!running_.empty()) co_await emptied_.wait();
}

namespace {

Task<> keep_failure(Task<> task, std::exception_ptr& failure) {
  try {
    co_await task;
  } catch (...) {
    failure = std::current_exception();
  }
}

}  // namespace

Task<> when_all(Loop& loop, std::vector<Task<>> tasks) {
  std::vector<std::exception_ptr> failures(tasks.size());
  TaskGroup group(loop);
  for (std::size_t index = 0; index < tasks.size(); ++index) {
    group.spawn(keep_failure(std::move(tasks[index]), failures[index]));
  }
  co_await group.join();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace millrace
