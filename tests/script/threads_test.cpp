#include <csignal>
#include <fstream>

#include <fmt/core.h>
#include <unistd.h>

#include "net/io_loop.hpp"
#include "running.hpp"
#include "script/limits.hpp"
#include "script/pacer.hpp"
#include "support/failure.hpp"

namespace millrace::script {
namespace {

std::size_t resident_mebibytes() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize() >> 20;
}

/// How many hand-overs there are in a second in which ten jobs arrive every `gap`.
int hand_overs_of_stream(Duration gap) {
  Pacer pacer;
  int hand_overs = 0;
  std::size_t gathered = 0;
  Time due;
  for (Time now{1h}; now < Time(1h + 1s); now += gap) {
    gathered += 10;
    if (now < due) continue;
    due = pacer.hand_over_at(now, gathered);
    if (due > now) continue;
    ++hand_overs;
    gathered = 0;
  }
  return hand_overs;
}

TEST(Pacer, GathersAFastStreamAndNotASlowOne) {
  EXPECT_NEAR(hand_overs_of_stream(125us), 1000, 10);
  EXPECT_EQ(hand_overs_of_stream(2ms), 500);
}

TEST(Pacer, HardlyDelaysJobsThatWaitForEachOther) {
  for (const std::size_t jobs : {1, 10, 40}) {
    Pacer pacer;
    Duration waited{};
    for (Time now{1h}; now < Time(1h + 1s); now += 50us) {
      const Time due = pacer.hand_over_at(now, jobs);
      waited += due - now;
      if (due > now) now = pacer.hand_over_at(due, jobs);
    }
    EXPECT_LE(waited, jobs == 1 ? 0ms : 25ms);
  }
}

class Threads : public testing::Test {
 protected:
  Future<Outcome> start(const Program& program, std::string body = "{}") {
    return runner->run(program, {.body = json(std::move(body))});
  }

  /// False if it has not come true after a time that only a fault can explain.
  bool eventually(const std::function<bool()>& condition) {
    const Time deadline = loop.now() + 60s;
    Timer tick(loop, [] {});
    loop.run_until([&] {
      tick.start_by(loop.now() + 2ms);
      return condition() || loop.now() > deadline;
    });
    return condition();
  }

  Outcome finish(Future<Outcome> future) {
    if (!eventually([&] { return future.await_ready(); })) throw Error(ErrorType::internal, "it never finished");
    return future.await_resume();
  }

  net::IoLoop loop;
  std::optional<Runner> runner{std::in_place, loop, Runner::Threads::pool, 50ms};
  const Program doubling{{set("n", "body.n * 2")}};
  const Program endless{{function("while (body.spin);", 1h), set("n", "body.n * 2")}};
};

TEST_F(Threads, StartOnlyWhenNeededAndGiveEachMessageItsOwnOutcome) {
  EXPECT_EQ(runner->stats().threads, 0U);
  const Program whole({function("return [body.n, body.pad?.length ?? 0]")});
  std::vector<Future<Outcome>> futures;
  futures.reserve(1500);
  for (int n = 0; n < 1500; ++n) {
    const std::string pad = n % 500 == 1 ? fmt::format(R"(,"pad":"{}")", std::string(300'000, 'x')) : "";
    futures.push_back(start(n % 2 == 0 ? doubling : whole, fmt::format(R"({{"n":{}{}}})", n, pad)));
  }
  for (int n = 0; n < 1500; ++n) {
    ASSERT_EQ(summary_of(finish(std::move(futures[n]))), n == 0 ? "unchanged"
                                                         : n % 2 == 0
                                                             ? fmt::format(R"({{"n":{}}})", n * 2)
                                                             : fmt::format("[{},{}]", n, n % 500 == 1 ? 300'000 : 0));
  }
}

TEST_F(Threads, OneBadMessageSpoilsNoBatch) {
  const Program echo({function("return [body]")});
  Future<Outcome> before = start(echo, "1");
  Future<Outcome> bad = runner->run(echo, {.body = Value::string("\xff")});
  Future<Outcome> after = start(echo, "2");
  EXPECT_EQ(summary_of(finish(std::move(before))), "[1]");
  EXPECT_TRUE(finish(std::move(bad)).failure);
  EXPECT_EQ(summary_of(finish(std::move(after))), "[2]");
}

TEST_F(Threads, EndlessScriptsHoldUpNoOtherMessageAndStopWhenDropped) {
  constexpr std::size_t count = limits::slow_scripts + 3;
  std::vector<Future<Outcome>> stuck;
  std::vector<Future<Outcome>> quick;
  for (std::size_t index = 0; index < count; ++index) {
    quick.push_back(start(endless, R"({"n":1})"));
    stuck.push_back(start(endless, R"({"spin":true})"));
  }
  quick.push_back(start(endless, R"({"n":1})"));
  for (Future<Outcome>& future : quick) EXPECT_EQ(summary_of(finish(std::move(future))), R"({"n":2})");
  EXPECT_TRUE(eventually([&] { return runner->stats().slow_scripts == count; }));
  for (const Future<Outcome>& future : stuck) EXPECT_FALSE(future.await_ready());

  stuck.clear();
  EXPECT_TRUE(eventually([&] { return runner->stats().threads == 1 && runner->stats().slow_scripts == 0; }));
}

TEST_F(Threads, EverySlowScriptGetsItsTurn) {
  const Program slow({set("n", "1"), function("for (;;);", 150ms)});
  std::vector<Future<Outcome>> futures;
  futures.reserve(limits::slow_scripts + 4);
  while (futures.size() < limits::slow_scripts + 4) futures.push_back(start(slow));
  for (Future<Outcome>& future : futures) {
    const Outcome outcome = finish(std::move(future));
    EXPECT_EQ(outcome.failure->type, ErrorType::script_timeout);
    EXPECT_EQ(outcome.body, json(R"({"n":1})"));
  }
}

TEST_F(Threads, DestroyingTheRunnerStopsItsScripts) {
  Future<Outcome> future = start(endless, R"({"spin":true})");
  ASSERT_TRUE(eventually([&] { return runner->stats().slow_scripts == 1; }));
  runner.reset();
  EXPECT_EQ(test::failure_of([&] { future.await_resume(); }).type, ErrorType::cancelled);
}

TEST_F(Threads, AProgramMayGoWhileItRunsAndItsCodeIsThenReleased) {
  Future<Outcome> future = start(Program({set("n", "1")}));
  EXPECT_EQ(summary_of(finish(std::move(future))), R"({"n":1})");
  finish(start(doubling, R"({"n":1})"));
  finish(start(Program({set("n", "2")})));
  EXPECT_TRUE(eventually([&] { return runner->stats().compiled_programs <= 1; }));
}

TEST_F(Threads, AScriptThatAllocatesWithoutEndFailsAloneAndTheMemoryComesBack) {
  finish(start(doubling, R"({"n":1})"));
  const std::size_t before = resident_mebibytes();
  for (const char* source : {"const all = []; for (;;) all.push(new Array(1e6).fill(all.length))",
                             "const all = []; for (;;) all.push(new Uint8Array(1e8).fill(1))",
                             "let text = 'x'; for (;;) (text += text).indexOf('y')", "'x'.repeat(2e9)",
                             "new Array(5e8).fill(0)", "new Float64Array(4e8)"}) {
    Future<Outcome> greedy = start(Program({set("n", "1"), function(source)}));
    EXPECT_EQ(summary_of(finish(start(doubling, R"({"n":2})"))), R"({"n":4})");
    const Outcome outcome = finish(std::move(greedy));
    ASSERT_TRUE(outcome.failure) << source;
    EXPECT_EQ(outcome.failure->type, ErrorType::limit) << source;
    EXPECT_TRUE(mentions(outcome.failure->message, "256 MiB")) << source;
    EXPECT_EQ(outcome.body, json(R"({"n":1})"));
  }
  EXPECT_TRUE(eventually([&] { return resident_mebibytes() < before + 100; })) << resident_mebibytes();
}

TEST_F(Threads, GarbageDoesNotCountTowardsTheLimit) {
  const Program wasteful(
      {function("let n = 0; for (let i = 0; i < 30; ++i) n += new Uint8Array(2e7).fill(1)[i]; return n")});
  EXPECT_EQ(summary_of(finish(start(wasteful))), "30");
}

TEST_F(Threads, SignalsStillReachTheLoopWhileScriptsCollectGarbage) {
  std::vector<int> received;
  const net::SignalHandler handler(loop, {SIGHUP, SIGTERM}, [&](int signal) { received.push_back(signal); });
  const Future<Outcome> churning = start(Program({function("for (;;) body = {text: `${Math.random()}`}", 1h)}));
  ASSERT_TRUE(eventually([&] { return runner->stats().slow_scripts == 1; }));
  kill(getpid(), SIGHUP);
  kill(getpid(), SIGTERM);
  EXPECT_TRUE(eventually([&] { return received.size() == 2; }));
  EXPECT_FALSE(churning.await_ready());
}

// Last, because its thread spins until the process ends.
TEST_F(Threads, AScriptCaughtInABuiltInStillTimesOutAndHoldsUpNoShutdown) {
  const Program caught({set("n", "1"), function("/a*a*b/.test('a'.repeat(1e6))", 20ms)});
  const Outcome outcome = finish(start(caught));
  EXPECT_EQ(outcome.completed, 1U);
  EXPECT_EQ(outcome.failure->type, ErrorType::script_timeout);
  EXPECT_EQ(outcome.body, json(R"({"n":1})"));
  runner.reset();
}

}  // namespace
}  // namespace millrace::script
