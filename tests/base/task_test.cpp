#include <gtest/gtest.h>

#include "base/semaphore.hpp"
#include "base/task_group.hpp"
#include "base/virtual_loop.hpp"
#include "support/failure.hpp"

namespace millrace {
namespace {

Task<int> answer_after(Loop& loop, Duration delay, int answer) {
  co_await Sleep(loop, delay);
  if (answer < 0) throw Error(ErrorType::failed, std::to_string(answer));
  co_return answer;
}

Task<> add_after(Loop& loop, Duration delay, int amount, int& total) {
  const int answer = co_await answer_after(loop, delay, amount);
  total += answer;
}

Error too_slow() {
  return {ErrorType::timeout, "too slow"};
}

TEST(Task, GivesItsValueWhenTheClockGetsThere) {
  VirtualLoop loop;
  const Time start = loop.now();
  EXPECT_EQ(block_on(loop, answer_after(loop, 15min, 42)), 42);
  EXPECT_EQ(loop.now() - start, 15min);
}

TEST(Task, ALongLoopOfTasksThatNeverWaitKeepsTheStackFlat) {
  VirtualLoop loop;
  const auto one = []() -> Task<int> { co_return 1; };
  const auto count = [&]() -> Task<int> {
    int total = 0;
    while (total < 200'000) total += co_await one();
    co_return total;
  };
  EXPECT_EQ(block_on(loop, count()), 200'000);
}

TEST(Task, ATimeoutCancelsTheWork) {
  VirtualLoop loop;
  int total = 0;
  const auto run = [&] { block_on(loop, with_timeout(loop, 1s, add_after(loop, 2s, 1, total), too_slow)); };
  EXPECT_EQ(test::failure_of(run).type, ErrorType::timeout);
  loop.run_for(5s);
  EXPECT_EQ(total, 0);
  EXPECT_EQ(block_on(loop, with_timeout(loop, 3s, answer_after(loop, 2s, 7), too_slow)), 7);
}

TEST(TaskGroup, CancelsWhatStillRunsWhenDestroyed) {
  VirtualLoop loop;
  int total = 0;
  {
    TaskGroup group(loop);
    group.spawn(add_after(loop, 1s, 1, total));
    group.spawn(add_after(loop, 3s, 10, total));
    loop.run_for(2s);
    EXPECT_EQ(group.size(), 1U);
  }
  loop.run_for(5s);
  EXPECT_EQ(total, 1);
}

TEST(TaskGroup, WhenAllFinishesTheRestBeforeItThrows) {
  VirtualLoop loop;
  int total = 0;
  std::vector<Task<>> tasks;
  tasks.push_back(add_after(loop, 2s, -1, total));
  tasks.push_back(add_after(loop, 1s, -2, total));
  tasks.push_back(add_after(loop, 3s, 5, total));
  EXPECT_EQ(test::failure_of([&] { block_on(loop, when_all(loop, std::move(tasks))); }).message, "-1");
  EXPECT_EQ(total, 5);
}

TEST(Future, FailsWhenItsPromiseIsDropped) {
  VirtualLoop loop;
  std::optional<Promise<int>> promise(loop);
  Future<int> future = promise->future();
  promise.reset();
  EXPECT_EQ(test::failure_of([&] { block_on(loop, std::move(future)); }).type, ErrorType::cancelled);
}

TEST(Semaphore, PassesAPermitOverAWaiterThatLeft) {
  VirtualLoop loop;
  Semaphore semaphore(loop, 1);
  Semaphore::Permit held = block_on(loop, semaphore.acquire());
  static_cast<void>(semaphore.acquire());
  const Future<Semaphore::Permit> next = semaphore.acquire();
  EXPECT_FALSE(next.await_ready());
  held.reset();
  EXPECT_TRUE(next.await_ready());
}

}  // namespace
}  // namespace millrace
