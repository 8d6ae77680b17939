#include <cmath>

#include "base/semaphore.hpp"
#include "delivery/poll_control.hpp"
#include "delivery/world.hpp"

namespace millrace::delivery {
namespace {

/// Starts a replica with a step that lets only so many runs make progress at once, as the `http` step does. A run that
/// needs no time skips the step.
Consumer& consume_limited(World& world, std::size_t in_flight, std::function<Duration()> duration) {
  const auto congestion = std::make_shared<Congestion>();
  const Step step = [&world, congestion, duration = std::move(duration),
                     permits = std::make_shared<Semaphore>(world.loop, in_flight)](Delivery&) -> Task<> {
    const Duration needed = duration();
    if (needed == 0s) co_return;
    std::optional<Congestion::Wait> wait(std::in_place, *congestion, world.loop.now());
    const Semaphore::Permit permit = co_await permits->acquire();
    wait.reset();
    co_await Sleep(world.loop, needed);
  };
  return world.consume(step, {.congestion = congestion.get()});
}

/// Messages a second over the next `span`.
double rate_over(World& world, Duration span) {
  const std::size_t before = world.done.size();
  world.loop.run_for(span);
  return static_cast<double>(world.done.size() - before) / to_seconds(span);
}

Step relaying_to(Queue& queue) {
  return [&queue](Delivery& delivery) -> Task<> {
    sqs::OutgoingMessage message{.body = delivery.message.body};
    co_await queue.send(std::move(message));
  };
}

QueueIdentity new_queue(World& world) {
  return {.name = "out", .url = block_on(world.loop, world.broker.create_queue({"out"}))};
}

TEST(Cost, AnEmptyQueueTakesThreeOrFourPollsAMinute) {
  World world;
  const Consumer& consumer = world.consume(world.taking(0s));
  EXPECT_FALSE(consumer.stats().ready);
  world.loop.run_for(2s);
  EXPECT_TRUE(consumer.stats().ready);
  world.loop.run_for(58s);
  EXPECT_LE(world.network.calls[Action::receive], 4);
}

TEST(Cost, ShortPollingIsNoHotLoop) {
  World world;
  world.consume(world.taking(0s), {.wait_time = 0s});
  world.loop.run_for(1min);
  EXPECT_LT(world.network.all_calls(), 70);
}

TEST(Cost, PollingRisesWithABacklogAndFallsAfterIt) {
  World world;
  Queue out(world.loop, world.network, new_queue(world));
  const Consumer& consumer = world.consume(relaying_to(out));
  world.loop.run_for(30s);
  world.put(12'000);
  EXPECT_LT(world.run_until_done(12'000), 1s);
  world.loop.run_for(5s);
  EXPECT_LT(world.network.all_calls(), 12'000 * 0.305 + PollControl::most_polls);
  EXPECT_EQ(consumer.stats().polls_in_flight, 1);
  world.network.calls.clear();
  world.loop.run_for(1min);
  EXPECT_EQ(world.network.all_calls(), 3);
  world.replicas.clear();
}

TEST(Cost, ThroughputHoldsWhenOneReceiveInTenIsEmpty) {
  World world;
  world.network.receive_nothing = [receives = 0]() mutable { return ++receives % 10 == 0; };
  world.put(12'000);
  const Consumer& consumer = world.consume(world.taking(0s));
  world.run_until_done(8000, 500ms);
  EXPECT_GT(consumer.stats().polls_in_flight, 200);
}

TEST(Cost, ASteadyTrickleTakesAtMostOneCallAMessage) {
  for (const Duration round_trip : {Duration(200us), Duration(5ms), Duration(20ms), Duration(100ms)}) {
    World world;
    world.network.round_trip = round_trip;
    Queue out(world.loop, world.network, new_queue(world));
    world.consume(relaying_to(out));
    world.trickle(1000, 5ms);
    EXPECT_LT(world.run_until_done(1000), 5500ms);
    EXPECT_LT(world.network.all_calls(), 1000) << format_duration(round_trip);
    world.replicas.clear();
  }
}

TEST(Polling, AddsNoWaitToOneMessageAtATime) {
  for (const Duration round_trip : {Duration(200us), Duration(4ms)}) {
    World world;
    world.network.round_trip = round_trip;
    Queue out(world.loop, world.network, new_queue(world));
    world.consume(relaying_to(out));
    world.loop.run_for(2s);
    int delayed = 0;
    for (std::size_t count = 1; count <= 400; ++count) {
      world.put(1);
      if (world.run_until_done(count) > round_trip * 3 / 2) ++delayed;
    }
    EXPECT_LE(delayed, 2);
    world.replicas.clear();
  }
}

TEST(Polling, KeepsUpWhenCallsAreUnevenOrBecomeSlower) {
  World world;
  world.network.jitter = 20ms;
  world.put(15'000);
  world.consume(world.taking(100ms), {.concurrency = 200});
  world.loop.run_for(1s);
  EXPECT_GE(rate_over(world, 1s), 1800);
  world.network.round_trip = 150ms;
  world.loop.run_for(3s);
  EXPECT_GE(rate_over(world, 1s), 1800);
}

TEST(Polling, KeepsLargeBodiesWithinTheByteBudget) {
  World world;
  world.put(Bodies(60, std::string(100'000, 'x')));
  const Consumer& consumer = world.consume(world.taking(1s), {.concurrency = 1000, .byte_budget = 1'500'000});
  std::size_t most = 0;
  while (world.done.size() < 60) {
    world.loop.run_for(10ms);
    most = std::max(most, consumer.stats().held_bytes);
  }
  EXPECT_LE(most, 1'500'000);
  EXPECT_GE(most, 1'200'000);
}

TEST(Polling, TakesOneMessageForOneSlowRun) {
  World world;
  world.put(20);
  const Consumer& consumer = world.consume(world.taking(1min), {.concurrency = 1});
  world.loop.run_for(150s);
  EXPECT_EQ(consumer.stats().received, 3);
}

TEST(Polling, KeepsToTheRateAndHoldsNothingBack) {
  for (const double rate : {0.5, 5.0, 300.0}) {
    World world;
    const Consumer& consumer = world.consume(world.taking(0s), {.rate = rate});
    world.loop.run_for(1min);
    world.put(static_cast<int>(rate * 12));
    EXPECT_LE(rate_over(world, 1s), rate * 1.1 + 1);
    EXPECT_NEAR(rate_over(world, 10s), rate, rate * 0.03 + 0.1);
    EXPECT_EQ(consumer.stats().received, world.done.size());
  }
}

TEST(Concurrency, FillsASlowStepWithoutHoarding) {
  World world;
  world.put(2500);
  Consumer& consumer = consume_limited(world, 64, [] { return 1s; });
  world.loop.run_for(10s);
  for (int look = 0; look < 5; ++look) {
    EXPECT_GE(rate_over(world, 5s), 62);
    EXPECT_LE(consumer.stats().held, 128);
  }
}

TEST(Concurrency, CopesWithUnevenAndChangingSteps) {
  World world;
  world.put(6000);
  double mean = 0.5;
  Consumer& consumer =
      consume_limited(world, 32, [&] { return from_seconds(-mean * std::log(1 - world.loop.random().fraction())); });
  world.loop.run_for(5s);
  EXPECT_GE(rate_over(world, 40s), 0.9 * 32 / mean);
  mean = 2;
  world.loop.run_for(30s);
  EXPECT_GE(rate_over(world, 120s), 0.85 * 32 / mean);
  EXPECT_LE(consumer.stats().held, 128);
}

TEST(Concurrency, CopesWithAFilterBeforeASlowStep) {
  World world;
  world.put(7000);
  Consumer& consumer = consume_limited(world, 32, [&] { return world.loop.random().next() % 8 == 0 ? 1s : 0s; });
  world.loop.run_for(8s);
  EXPECT_GE(rate_over(world, 15s), 0.9 * 32 * 8);
  EXPECT_LE(consumer.stats().held, 256);
}

TEST(Concurrency, FourReplicasBoundByASlowStepAreNearlyFourTimesOne) {
  const auto time_with = [](int replicas) {
    World world;
    world.put(3000);
    for (int index = 0; index < replicas; ++index) consume_limited(world, 16, [] { return 500ms; });
    return to_seconds(world.run_until_done(3000));
  };
  EXPECT_GE(time_with(1) / time_with(4), 3.6);
}

TEST(Concurrency, FifoGroupsAllRunAtOnce) {
  constexpr int groups = 200;
  World world({.fifo = true});
  for (int group = 0; group < groups; ++group) world.put(50, fmt::format("g{}-", group));
  world.consume(world.taking(50ms));
  world.loop.run_for(1s);
  // Ten steps, a delete and a receive for each turn of a group.
  const double possible = groups * 10 / (10 * 0.05 + 0.02);
  EXPECT_GE(rate_over(world, 1500ms), 0.9 * possible);
}

}  // namespace
}  // namespace millrace::delivery
