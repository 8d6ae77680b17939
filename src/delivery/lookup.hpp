#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "base/task_group.hpp"

namespace millrace::delivery {

/// A value that is fetched once for all who ask. A failure reaches all who were waiting, and is not remembered.
template <class T>
class Lookup {
 public:
  Lookup(Loop& loop, std::function<Task<T>()> fetch) : loop_(loop), fetch_(std::move(fetch)), fetching_(loop) {}

  const std::optional<T>& known() const { return value_; }
  void forget() { value_.reset(); }

  Task<T> get() {
    if (value_ && fetching_.size() == 0) co_return *value_;
    Future<T> result = waiting_.emplace_back(loop_).future();
    if (fetching_.size() == 0) fetching_.spawn(fetch());
    co_return co_await result;
  }

 private:
  Task<> fetch() {
    Result<T> result = co_await attempt(fetch_());
    if (result.ok()) value_ = result.value();
    // Until those who waited have gone on, newcomers queue behind them: FIFO sends must not overtake.
    while (!waiting_.empty()) {
      for (Promise<T>& promise : std::exchange(waiting_, {})) promise.set(result);
      co_await Sleep(loop_, 0s);
    }
  }

  Loop& loop_;
  std::function<Task<T>()> fetch_;
  std::optional<T> value_;
  std::vector<Promise<T>> waiting_;
  TaskGroup fetching_;
};

}  // namespace millrace::delivery
