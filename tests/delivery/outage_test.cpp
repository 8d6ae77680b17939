#include <set>

#include "delivery/world.hpp"

namespace millrace::delivery {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

constexpr QueueSettings impatient_queue{.visibility_timeout = 2, .dead_letter_after = 3};

Error server_error() {
  return {ErrorType::unavailable, "the service answered 500"};
}

Error service_unavailable() {
  return {ErrorType::unavailable, "the service answered 503", {}, "ServiceUnavailable"};
}

/// A service that is down for a minute from `after` on, and always fails on poison.
Step service(World& world, Duration after, const Error& error = server_error()) {
  const Time down = world.loop.now() + after;
  return world.taking(50ms, [&world, down, error](const Delivery& delivery) -> std::optional<Error> {
    if (world.loop.now() >= down && world.loop.now() < down + 60s) return error;
    return failing("poison", server_error())(delivery);
  });
}

TEST(Outages, StopPollingAtHighTrafficAndEndByThemselves) {
  World world(impatient_queue);
  world.put(2000);
  const Consumer& consumer = world.consume(service(world, 300ms));
  world.loop.run_for(5s);
  const ConsumerStats early = consumer.stats();
  EXPECT_EQ(early.state, ConsumerState::outage);
  EXPECT_EQ(early.last_error->type, ErrorType::unavailable);
  world.loop.run_for(50s);
  EXPECT_LE(consumer.stats().received - early.received, 10);
  EXPECT_LE(consumer.stats().run_again - early.run_again, 20);
  EXPECT_LT(world.run_until_done(2000), 20s);
  EXPECT_EQ(consumer.stats().received, 2000);
  EXPECT_EQ(consumer.stats().state, ConsumerState::polling);
  EXPECT_THAT(world.log_lines, SizeIs(2));
}

TEST(Outages, DeadLetterNothingAtAnyTraffic) {
  for (const Error& error : {server_error(), Error(ErrorType::network, "refused")}) {
    for (const auto& [count, gap] : {std::pair<int, Duration>{1, 3s}, {3, 15s}, {20, 4s}, {100, 700ms}}) {
      World world(impatient_queue);
      world.trickle(count, gap);
      world.consume(service(world, 2s, error));
      world.consume(service(world, 2s, error));
      world.run_until_done(count, 100s);
      EXPECT_THAT(world.take_bodies(world.dead_url), IsEmpty()) << count;
    }
  }
}

TEST(Outages, ThatLastForHoursDeadLetterNothingOnAQuietQueue) {
  for (const Error& error : {service_unavailable(), Error(ErrorType::network, "refused")}) {
    for (const int count : {1, 12}) {
      World world({.visibility_timeout = 600, .dead_letter_after = 3});
      const Time back = world.loop.now() + 5h;
      world.put(count);
      world.consume(world.taking(50ms, [&](const Delivery&) -> std::optional<Error> {
        return world.loop.now() < back ? std::optional(error) : std::nullopt;
      }));
      world.loop.run_for(5h + 1min);
      EXPECT_THAT(world.done, SizeIs(count));
    }
  }
}

TEST(Outages, KeepAFifoGroupInOrder) {
  World world({.fifo = true, .visibility_timeout = 2, .dead_letter_after = 3});
  world.put({"a-1", "a-2", "a-3"});
  world.consume(service(world, 0s));
  world.run_until_done(3, 100s);
  EXPECT_THAT(world.done, ElementsAre("a-1", "a-2", "a-3"));
}

TEST(Outages, AreNotHiddenByRunsThatNeverReachTheService) {
  World world(impatient_queue);
  world.trickle(200, 100ms);
  const Step call = service(world, 0s);
  const Consumer& consumer = world.consume([&](Delivery& delivery) -> Task<> {
    const bool filtered = delivery.message.body.back() % 2 == 0;
    if (!filtered) co_await call(delivery);
    delivery.steps_passed = filtered || delivery.failure ? 0b01 : 0b11;
    delivery.step_failed = 0b10;
  });
  world.run_until_done(200, 100s);
  EXPECT_EQ(consumer.stats().outages, 1);
  EXPECT_EQ(consumer.stats().failed, 0);
}

TEST(Outages, HandBackWhatIsKeptAtShutdown) {
  World world(impatient_queue);
  world.put(50);
  Consumer& consumer = world.consume(service(world, 0s));
  world.loop.run_for(10s);
  EXPECT_LT(world.drain(consumer), 1500ms);
  EXPECT_EQ(world.visible(), 50);
}

TEST(Poison, AmongGoodMessagesIsDeadLetteredWithNoOutage) {
  for (const int good : {4, 300}) {
    World world(impatient_queue);
    world.put(5, "poison");
    world.put(good);
    const Consumer& consumer = world.consume(service(world, 1h));
    EXPECT_LT(world.run_until_done(good), 1s);
    world.loop.run_for(12s);
    EXPECT_THAT(world.take_bodies(world.dead_url), SizeIs(5));
    EXPECT_EQ(consumer.stats().outages, 0);
  }
}

TEST(Poison, AloneIsDeadLetteredInTheEnd) {
  World world(impatient_queue);
  world.put(1, "poison");
  const Consumer& consumer = world.consume(service(world, 1h));
  world.loop.run_for(100s);
  EXPECT_THAT(world.take_bodies(world.dead_url), SizeIs(1));
  EXPECT_EQ(consumer.stats().outages, 0);
}

TEST(Poison, ThatIsAnswered503BesideSuccessesIsDeadLettered) {
  World world(impatient_queue);
  world.put(5);
  world.put(1, "poison");
  world.consume(world.taking(50ms, failing("poison", service_unavailable())));
  world.loop.run_for(100s);
  EXPECT_THAT(world.take_bodies(world.dead_url), SizeIs(1));
}

TEST(Poison, DoesNotKeepTheBreakerOpen) {
  World world(impatient_queue);
  world.put(12, "poison");
  const Consumer& consumer = world.consume(service(world, 1h));
  world.loop.run_for(30s);
  ASSERT_EQ(consumer.stats().state, ConsumerState::outage);
  world.trickle(100, 100ms);
  EXPECT_LT(world.run_until_done(100), 25s);
  world.loop.run_for(15s);
  EXPECT_THAT(world.take_bodies(world.dead_url), SizeIs(12));
}

TEST(Poison, CaughtInAnOutageIsAllThatIsDeadLettered) {
  World world(impatient_queue);
  world.put(3, "poison");
  world.put(500);
  world.consume(service(world, 0s));
  world.run_until_done(500, 80s);
  world.loop.run_for(20s);
  EXPECT_THAT(world.take_bodies(world.dead_url), testing::UnorderedElementsAre("poison0", "poison1", "poison2"));
}

/// Replicas come, pause, drain and die while SQS and the step fail at random.
void run_campaign(std::uint64_t seed, bool fifo) {
  constexpr int groups = 6;
  constexpr int each = 15;
  World world({.fifo = fifo, .visibility_timeout = 4}, seed);
  Random& random = world.loop.random();
  world.network.jitter = 40ms;
  world.network.fail_at_random(0.08);
  for (int group = 0; group < groups; ++group) world.put(each, fmt::format("g{}-", group));

  std::map<std::string, int> next_of_group;
  const Step step = [&](Delivery& delivery) -> Task<> {
    const std::string& body = delivery.message.body;
    const int place = std::stoi(body.substr(body.find('-') + 1));
    int& next = next_of_group[group_of(body)];
    EXPECT_TRUE(!fifo || place <= next) << body << " started before its turn";
    const Duration needed = random.fraction() < 0.03 ? 6s : random.between(0s, 300ms);
    co_await Sleep(world.loop, needed);
    if (random.fraction() < 0.1) {
      delivery.failure = random.fraction() < 0.5 ? plain_failure() : server_error();
    } else {
      next = std::max(next, place + 1);
    }
  };
  const auto add_replica = [&] {
    world.consume(step, {.concurrency = random.fraction() < 0.5 ? std::optional(2) : std::nullopt,
                         .backoff = random.fraction() < 0.5 ? std::optional(Backoff{1s, 4s}) : std::nullopt});
  };
  add_replica();
  for (int event = 0; event < 6; ++event) {
    add_replica();
    world.loop.run_for(random.between(0s, 2s));
    Consumer& oldest = world.replicas.front().consumer;
    if (random.fraction() < 0.3) oldest.pause();
    world.loop.run_for(random.between(0s, 2s));
    oldest.resume();
    if (random.fraction() < 0.5) world.drain(oldest, 3s);
    world.kill(oldest);
  }
  for (int look = 0; look < 100 && world.stored() > 0; ++look) world.loop.run_for(5s);
  world.loop.run_for(20s);

  EXPECT_EQ(world.stored(), 0);
  EXPECT_THAT(std::set(world.done.begin(), world.done.end()), SizeIs(groups * each));
  EXPECT_EQ(world.replicas.front().consumer.stats().held, 0);
  EXPECT_EQ(world.replicas.front().consumer.stats().held_bytes, 0);
  world.replicas.clear();
}

TEST(Campaign, NothingIsLostAndNoGroupIsOutOfOrder) {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    run_campaign(seed, seed % 2 == 0);
  }
}

}  // namespace
}  // namespace millrace::delivery
