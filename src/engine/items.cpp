#include "engine/items.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/task_group.hpp"
#include "engine/turns.hpp"

namespace millrace::engine {
namespace {

/// How many ordered items are alive at once. It bounds their memory, and is what one round trip to SQS can carry.
constexpr std::size_t ordered_window = 1000;
/// The most that their copies of `vars` take together.
constexpr std::size_t window_bytes = 32U << 20U;

class ItemRunner {
 public:
  ItemRunner(Loop& loop, Steps& steps, Source& source, const Items& items)
      : loop_(loop), steps_(steps), source_(source), items_(items) {}

  Task<> in_order() {
    const std::size_t copied = steps_.may_change_vars() ? items_.vars_bytes : 0;
    const std::size_t most = std::clamp<std::size_t>(window_bytes / (copied + 1), 1, ordered_window);
    for (std::size_t start = 0; start < items_.count && !failure_; start += most) {
      const std::size_t size = std::min(most, items_.count - start);
      Turns turns(loop_, size, steps_.fifo_sends());
      TaskGroup window(loop_);
      for (std::size_t turn = 0; turn < size; ++turn) window.spawn(run_one(start + turn, &turns, turn));
      co_await window.join();
    }
  }

  Task<> at_once(std::size_t concurrency) {
    TaskGroup workers(loop_);
    for (std::size_t worker = 0; worker < std::min(concurrency, items_.count); ++worker) workers.spawn(work());
    co_await workers.join();
  }

  Ending ending() const {
    if (failure_) return failure_->second;
    return dropped_ == items_.count && dropped_ > 0 ? Ending::dropped() : Ending::next();
  }

 private:
  Task<> work() {
    while (next_ < items_.count && !failure_) co_await run_one(next_++, nullptr, 0);
  }

  Task<Ending> run_steps(std::size_t index, Turns* turns, std::size_t turn) {
    const auto [source, number] =
        items_.origin ? items_.origin(index) : Items::Origin{&source_, items_.first_number + index};
    Run run{*source, items_.make(index), fmt::format("{}/{}", items_.place, number), turns, turn};
    const Ending ending = co_await steps_.run(run);
    if (items_.finished && !ending.failure && ending.kind != Ending::Kind::dropped) items_.finished(index, run.message);
    co_return ending;
  }

  Task<> run_one(std::size_t index, Turns* turns, std::size_t turn) {
    Result<Ending> result = co_await attempt(run_steps(index, turns, turn));
    const Ending ending = result.ok() ? result.value() : Ending::failed(result.error());
    if (items_.ended) items_.ended(index, ending);
    if (ending.failure && (!failure_ || index < failure_->first)) failure_ = {index, ending};
    if (ending.kind == Ending::Kind::dropped) ++dropped_;
    if (turns != nullptr) turns->end(turn, ending.failure != nullptr);
  }

  Loop& loop_;
  Steps& steps_;
  Source& source_;
  const Items& items_;
  std::size_t next_ = 0;
  std::size_t dropped_ = 0;
  std::optional<std::pair<std::size_t, Ending>> failure_;
};

}  // namespace

Task<Ending> run_items(Loop& loop, Steps& steps, Source& source, const Items& items) {
  ItemRunner runner(loop, steps, source, items);
  Task<> running = items.concurrency ? runner.at_once(*items.concurrency) : runner.in_order();
  co_await running;
  co_return runner.ending();
}

}  // namespace millrace::engine
