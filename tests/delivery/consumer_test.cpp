#include "delivery/world.hpp"

namespace millrace::delivery {
namespace {

using testing::_;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::UnorderedElementsAre;

auto failing_once(World& world, const std::string& body) {
  return [&world, body](const Delivery& delivery) {
    return delivery.message.body == body && world.runs[body] == 1 ? std::optional(plain_failure()) : std::nullopt;
  };
}

TEST(Loss, OnlyWhatSucceededIsDeleted) {
  World world;
  world.put({"A", "B", "C"});
  const Consumer& consumer = world.consume(world.taking(10ms, failing("B")));
  world.loop.run_for(5s);
  EXPECT_EQ(consumer.stats().succeeded, 2);
  EXPECT_EQ(consumer.stats().failed, 1);
  EXPECT_EQ(consumer.stats().held, 0);
  world.kill(consumer);
  world.loop.run_for(30s);
  EXPECT_THAT(world.take_bodies(world.url), ElementsAre("B"));
}

TEST(Loss, AFailingMessageReachesTheDeadLetterQueueUnchanged) {
  World world({.visibility_timeout = 2, .dead_letter_after = 2});
  world.put({R"({"a":)"});
  world.consume(world.taking(0s, failing("{")));
  world.loop.run_for(30s);
  EXPECT_THAT(world.runs, ElementsAre(Pair(_, 2)));
  EXPECT_THAT(world.take_bodies(world.dead_url), ElementsAre(R"({"a":)"));
}

TEST(Loss, AHandlerThatThrowsFailsItsMessage) {
  World world;
  world.put(1);
  world.consume([](Delivery&) -> Task<> { co_return Result<void>(plain_failure()).value(); });
  world.loop.run_for(5s);
  EXPECT_EQ(world.stored(), 1);
}

TEST(Loss, NothingIsDeletedWithoutAutoDelete) {
  World world;
  world.put(1);
  world.consume(world.taking(0s), {.auto_delete = false});
  world.loop.run_for(1s);
  EXPECT_EQ(world.done.size(), 1);
  EXPECT_EQ(world.stored(), 1);
}

TEST(Duplicates, ASlowStepRunsOnceAmongTwoReplicasWhateverTheTimeout) {
  for (const int timeout : {0, 1, 2}) {
    World world({.visibility_timeout = timeout});
    world.put(1);
    world.consume(world.taking(7s));
    world.consume(world.taking(7s));
    world.loop.run_for(20s);
    EXPECT_THAT(world.runs, ElementsAre(Pair("m0", 1))) << timeout;
    EXPECT_EQ(world.stored(), 0);
  }
}

TEST(Duplicates, MessagesThatWaitKeepTheirLeases) {
  World world({.visibility_timeout = 3});
  world.put(3, "quick");
  world.put(10);
  Consumer& consumer = world.consume(
      [&](Delivery& delivery) -> Task<> {
        const Duration needed = delivery.message.body[0] == 'm' ? 1s : 0s;
        co_await Sleep(world.loop, needed);
      },
      {.concurrency = 1});
  world.loop.run_for(500ms);
  ASSERT_GE(consumer.stats().held, 8);
  world.consume(world.taking(1s));
  world.loop.run_for(20s);
  EXPECT_THAT(world.runs, Each(Pair(_, 1)));
  EXPECT_EQ(world.stored(), 0);
}

TEST(Duplicates, NoRenewalShortensALongLease) {
  World world({.visibility_timeout = 600});
  world.put(1);
  world.consume(world.taking(1h));
  world.loop.run_for(400s);
  world.replicas.clear();
  world.loop.run_for(199s);
  EXPECT_EQ(world.network.calls[Action::change_visibility], 1);
  EXPECT_EQ(world.visible(), 0);
}

TEST(Duplicates, ARenewalUnderWayNeitherComplainsNorOverwritesABackoff) {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    World world({.visibility_timeout = 2}, seed);
    world.network.jitter = 200ms;
    world.put({"good", "bad"});
    world.consume(world.taking(world.loop.random().between(990ms, 1100ms), failing("bad")),
                  {.backoff = Backoff{60s, 1h}});
    world.loop.run_for(59s);
    EXPECT_THAT(world.runs, Each(Pair(_, 1))) << "seed " << seed;
    EXPECT_THAT(world.log_lines, ElementsAre()) << "seed " << seed;
  }
}

TEST(Duplicates, BackoffGrowsWithEachReceive) {
  World world;
  world.put(1);
  std::vector<Time> times;
  world.consume(world.taking(0s,
                             [&](const Delivery&) {
                               times.push_back(world.loop.now());
                               return plain_failure();
                             }),
                {.backoff = Backoff{2s, 5s}});
  world.loop.run_for(17s);
  std::vector<Seconds> gaps;
  for (std::size_t index = 1; index < times.size(); ++index) {
    gaps.push_back(std::chrono::floor<Seconds>(times[index] - times[index - 1]));
  }
  EXPECT_THAT(gaps, ElementsAre(2s, 4s, 5s, 5s));
}

TEST(Duplicates, FailedDeleteEntriesAreRetried) {
  World world({.visibility_timeout = 2});
  int failures_left = 2;
  world.network.refuse_entry = [&](Action, const std::string&) {
    return failures_left-- > 0 ? std::optional(test::FaultySqs::server_fault()) : std::nullopt;
  };
  world.put(10);
  world.consume(world.taking(0s));
  world.loop.run_for(10s);
  EXPECT_THAT(world.runs, Each(Pair(_, 1)));
  EXPECT_EQ(world.stored(), 0);
}

TEST(Duplicates, AMessageThatArrivesTwiceRunsOnceAndItsNewestHandleDeletesIt) {
  World world;
  world.network.alter_received = [](std::vector<sqs::ReceivedMessage>& messages) {
    if (messages.empty()) return;
    messages.push_back(messages[0]);
    messages[0].receipt_handle = "stale";
  };
  world.put(1);
  world.consume(world.taking(1s));
  world.loop.run_for(5s);
  EXPECT_THAT(world.runs, ElementsAre(Pair("m0", 1)));
  EXPECT_EQ(world.stored(), 0);
}

TEST(Duplicates, AMessageThatAStepHandsBackRunsAgainEvenIfItComesBeforeTheRunEnds) {
  World world;
  world.put(1);
  std::vector<int> receives;
  world.consume(
      [&](Delivery& delivery) -> Task<> {
        receives.push_back(*delivery.message.system.receive_count);
        Queue& queue = world.replicas.front().queue;
        const std::string& handle = delivery.message.receipt_handle;
        Future<> settled = receives.size() < 3 ? queue.change_visibility(handle, 0s) : queue.delete_message(handle);
        co_await settled;
        co_await Sleep(world.loop, 200ms);
      },
      {.auto_delete = false});
  world.loop.run_for(2s);
  EXPECT_THAT(receives, ElementsAre(1, 2, 3));
  EXPECT_EQ(world.stored(), 0);
}

TEST(LeastPrivilege, AnUnknownTimeoutCostsOneWarningAndNoDuplicate) {
  World world({.visibility_timeout = 2});
  world.network.refuse = on(Action::get_attributes, denied());
  world.put(5);
  world.consume(world.taking(100s));
  world.loop.run_for(50s);
  EXPECT_EQ(world.replicas.front().consumer.stats().received, 5);
  world.loop.run_for(60s);
  EXPECT_EQ(world.stored(), 0);
  EXPECT_THAT(world.log_lines, ElementsAre(HasSubstr("sqs:GetQueueAttributes")));
}

TEST(LeastPrivilege, DeniedRenewalsCostOneWarningAndFewCalls) {
  World world({.visibility_timeout = 4});
  world.network.refuse = on(Action::change_visibility, denied());
  world.trickle(30, 1s);
  world.consume(world.taking(3s));
  world.loop.run_for(1min);
  EXPECT_EQ(world.done.size(), 30);
  EXPECT_EQ(world.network.calls[Action::change_visibility], 1);
  EXPECT_THAT(world.log_lines, ElementsAre(HasSubstr("sqs:ChangeMessageVisibility")));
}

TEST(Shutdown, AnOpenPollThatStillAnswersIsHandedBack) {
  World world;
  Consumer& consumer = world.consume(world.taking(0s));
  world.loop.run_for(5s);
  Task<> drain = consumer.drain(world.loop.now() + 25s);
  drain.start();
  world.loop.run_for(500ms);
  world.put(5);
  world.loop.run_until([&] { return drain.done(); });
  EXPECT_EQ(consumer.stats().handed_back, 5);
  EXPECT_EQ(world.visible(), 5);
}

TEST(Shutdown, AnIdleConsumerStopsPromptly) {
  World world;
  Consumer& consumer = world.consume(world.taking(0s));
  world.loop.run_for(5s);
  EXPECT_LT(world.drain(consumer), 1500ms);
  EXPECT_EQ(consumer.stats().state, ConsumerState::stopped);
  EXPECT_FALSE(consumer.stats().ready);
}

TEST(Shutdown, RenewalsGoOnUntilTheStepEnds) {
  World world({.visibility_timeout = 2});
  world.put(1);
  Consumer& consumer = world.consume(world.taking(8s));
  world.loop.run_for(1s);
  world.consume(world.taking(8s));
  world.drain(consumer);
  EXPECT_THAT(world.runs, ElementsAre(Pair("m0", 1)));
  EXPECT_EQ(world.network.calls[Action::remove], 1);
  EXPECT_EQ(world.stored(), 0);
}

TEST(Shutdown, FlushesTheDeletes) {
  World world;
  world.put(13);
  Consumer& consumer = world.consume(world.taking(0s));
  world.run_until_done(13);
  EXPECT_LT(world.drain(consumer), 1500ms);
  EXPECT_EQ(world.stored(), 0);
}

TEST(Shutdown, HandsBackWhatOutlastsTheGracePeriod) {
  World world({.fifo = true});
  world.put({"a-1", "a-2", "b-1"});
  Consumer& consumer = world.consume(world.taking(1h));
  world.loop.run_for(1s);
  EXPECT_LE(world.drain(consumer, 10s), 10s);
  EXPECT_EQ(world.visible(), 3);
  EXPECT_EQ(consumer.stats().held, 0);
}

TEST(Shutdown, EndsOnTimeWhenSqsIsUnreachable) {
  World world;
  world.put(3);
  Consumer& consumer = world.consume(world.taking(2s));
  world.loop.run_for(1s);
  world.network.round_trip = 1h;
  EXPECT_EQ(world.drain(consumer, 5s), 5s);
  EXPECT_EQ(world.log_lines_with("not confirmed"), 1);
}

TEST(Pausing, StartsNothingAndHoldsNothingUntilResumed) {
  World world;
  Consumer& consumer = world.consume(world.taking(0s));
  world.loop.run_for(5s);
  consumer.pause();
  world.put(3);
  world.loop.run_for(5s);
  const int calls = world.network.all_calls();
  world.loop.run_for(1min);
  EXPECT_EQ(world.network.all_calls(), calls);
  EXPECT_EQ(consumer.stats().state, ConsumerState::paused);
  EXPECT_EQ(world.visible(), 3);
  consumer.resume();
  EXPECT_LT(world.run_until_done(3), 1s);
}

TEST(HotLoops, BadMessagesDoNotHoldUpGoodOnes) {
  World world;
  for (int index = 0; index < 20; ++index) world.put({fmt::format("bad{}", index), fmt::format("good{}", index)});
  const Consumer& consumer = world.consume(world.taking(10ms, failing("bad")), {.concurrency = 2});
  world.loop.run_for(5s);
  EXPECT_EQ(world.done.size(), 20);
  EXPECT_THAT(world.runs, Each(Pair(_, 1)));
  EXPECT_EQ(consumer.stats().held, 0);
}

TEST(HotLoops, AFailureWithNoVisibilityTimeoutRunsOnceASecond) {
  World world({.visibility_timeout = 0});
  world.put({"bad"});
  world.consume(world.taking(0s, failing("bad")));
  world.loop.run_for(10s);
  EXPECT_NEAR(world.runs["bad"], 10, 1);
}

TEST(HotLoops, AMissingQueueOrDeniedAccessIsRetriedCalmly) {
  for (const Error& error : {sqs::make_error("QueueDoesNotExist", "no such queue"), denied()}) {
    World world;
    world.network.refuse = [&](Action) { return error; };
    const Consumer& consumer = world.consume(world.taking(0s));
    world.loop.run_for(30s);
    EXPECT_LT(world.network.all_calls(), 15);
    EXPECT_LE(world.log_lines.size(), 3);
    EXPECT_GE(world.log_lines_with(name_of(error.type)), 1);
    EXPECT_EQ(consumer.stats().state, ConsumerState::failing);
    EXPECT_EQ(consumer.stats().last_error->type, error.type);
    EXPECT_FALSE(consumer.stats().ready);

    world.network.refuse = {};
    world.put(1);
    EXPECT_LT(world.run_until_done(1), 11s);
    EXPECT_TRUE(consumer.stats().ready);
  }
}

TEST(Fifo, AFailureStopsItsGroupAndNoOther) {
  World world({.fifo = true, .visibility_timeout = 5});
  world.put({"A-1", "A-2", "A-3", "B-1"});
  world.consume(world.taking(10ms, failing_once(world, "A-1")));
  world.run_until_done(4);
  EXPECT_THAT(world.done, ElementsAre("B-1", "A-1", "A-2", "A-3"));
  EXPECT_THAT(world.runs, ElementsAre(Pair("A-1", 2), Pair("A-2", 1), Pair("A-3", 1), Pair("B-1", 1)));
}

TEST(Fifo, ThoseBehindAPoisonMessageAreNotDeadLetteredWithIt) {
  for (const int after : {2, 3, 5}) {
    for (const std::optional<Backoff>& backoff : {std::optional<Backoff>(), std::optional(Backoff{1s, 1min})}) {
      World world({.fifo = true, .visibility_timeout = 5, .dead_letter_after = after});
      world.put({"A-bad", "A-2", "A-3"});
      world.consume(world.taking(10ms, failing("A-bad")), {.backoff = backoff});
      world.consume(world.taking(10ms, failing("A-bad")), {.backoff = backoff});
      world.loop.run_for(2min);
      EXPECT_THAT(world.done, ElementsAre("A-2", "A-3")) << after;
      EXPECT_THAT(world.take_bodies(world.dead_url), ElementsAre("A-bad")) << after;
    }
  }
}

TEST(Fifo, AGroupWaitsForAMessageThatAStepPutOff) {
  World world({.fifo = true});
  world.put({"A-1", "A-2"});
  world.consume(
      [&](Delivery& delivery) -> Task<> {
        Queue& queue = world.replicas.front().queue;
        const std::string& handle = delivery.message.receipt_handle;
        Future<> settled = world.done.empty() ? queue.change_visibility(handle, 10s) : queue.delete_message(handle);
        co_await settled;
      },
      {.auto_delete = false});
  EXPECT_GT(world.run_until_done(3), 10s);
  EXPECT_THAT(world.done, ElementsAre("A-1", "A-1", "A-2"));
}

TEST(Fifo, NothingStartsOnceItsLeaseHasLapsed) {
  World world({.fifo = true, .visibility_timeout = 2});
  world.put({"A-1", "A-2"});
  world.consume(world.taking(5s));
  world.loop.run_for(500ms);
  world.network.round_trip = 1h;
  world.network.alter_received = [](std::vector<sqs::ReceivedMessage>& messages) { messages.clear(); };
  world.loop.run_for(1min);
  EXPECT_THAT(world.runs, ElementsAre(Pair("A-1", 1)));
}

TEST(Batches, HoldUpToTheirSizeAndFailSingleMessages) {
  World world;
  world.put(4500);
  std::vector<std::size_t> sizes;
  world.consume_batches(
      [&](std::span<Delivery* const> batch) -> Task<> {
        sizes.push_back(batch.size());
        batch[0]->failure = plain_failure();
        co_await Sleep(world.loop, 100ms);
      },
      {.batch = BatchOptions{2000, 1s}});
  world.loop.run_for(5s);
  EXPECT_THAT(sizes, ElementsAre(2000, 2000, 500));
  EXPECT_EQ(world.stored(), 3);
}

TEST(Batches, TakeOneMessageOfAGroupAtATime) {
  World world({.fifo = true});
  world.put({"a-1", "a-2", "b-1"});
  std::vector<Bodies> batches;
  world.consume_batches(
      [&](std::span<Delivery* const> batch) -> Task<> {
        Bodies& bodies = batches.emplace_back();
        for (const Delivery* delivery : batch) bodies.push_back(delivery->message.body);
        co_return;
      },
      {.batch = BatchOptions{100, 1s}});
  world.loop.run_for(1500ms);
  EXPECT_THAT(batches, ElementsAre(UnorderedElementsAre("a-1", "b-1"), ElementsAre("a-2")));
}

}  // namespace
}  // namespace millrace::delivery
