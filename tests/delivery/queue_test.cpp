#include "delivery/lease.hpp"
#include "delivery/world.hpp"
#include "support/failure.hpp"

namespace millrace::delivery {
namespace {

using testing::ElementsAre;
using Sends = std::vector<Future<sqs::SendReceipt>>;

sqs::OutgoingMessage in_group(const std::string& body) {
  return {.body = body, .group_id = group_of(body), .dedup_id = body};
}

/// The places of those that failed.
std::vector<int> failures_among(World& world, Sends& sends) {
  std::vector<int> failed;
  for (std::size_t index = 0; index < sends.size(); ++index) {
    if (!block_on(world.loop, attempt(std::move(sends[index]))).ok()) failed.push_back(static_cast<int>(index));
  }
  return failed;
}

std::string receive_handle(World& world) {
  world.put(1);
  const sqs::ReceiveRequest request{.queue_url = world.url};
  return block_on(world.loop, world.broker.receive(request)).at(0).receipt_handle;
}

TEST(Sends, LeaveAtOnceWhenIdle) {
  World world;
  Queue& queue = world.connect();
  block_on(world.loop, queue.url());
  for (int round = 0; round < 3; ++round) {
    const Time began = world.loop.now();
    EXPECT_FALSE(block_on(world.loop, queue.send({.body = "a"})).message_id.empty());
    EXPECT_EQ(world.loop.now() - began, world.network.round_trip);
  }
}

TEST(Sends, FillBatchesThatTravelTogetherAndLookUpTheUrlOnce) {
  World world;
  Queue& queue = world.connect();
  const Time began = world.loop.now();
  Sends sends;
  for (int index = 0; index < 1000; ++index) sends.push_back(queue.send({.body = "a"}));
  EXPECT_THAT(failures_among(world, sends), ElementsAre());
  EXPECT_EQ(world.loop.now() - began, 2 * world.network.round_trip);
  EXPECT_EQ(world.network.calls[Action::send], 100);
  EXPECT_EQ(world.network.calls[Action::get_url], 1);
}

TEST(Sends, SplitByBytesAndOnlyTheOversizedOneFails) {
  World world;
  Queue& queue = world.connect();
  Sends sends;
  for (int index = 0; index < 11; ++index) {
    sends.push_back(queue.send({.body = std::string(index == 4 ? 1'048'577 : 200 * 1024, 'x')}));
  }
  EXPECT_THAT(failures_among(world, sends), ElementsAre(4));
  EXPECT_EQ(world.network.calls[Action::send], 2);
}

TEST(Sends, RepeatOnlyTheEntryThatTheServerFailed) {
  World world;
  std::map<std::string, int> tries;
  world.network.refuse_entry = [&](Action, const std::string& body) -> std::optional<sqs::EntryFailure> {
    if (++tries[body] == 1 && body == "3") return test::FaultySqs::server_fault();
    if (body == "7") return sqs::EntryFailure{true, sqs::make_error("InvalidParameterValue", "no")};
    return std::nullopt;
  };
  Queue& queue = world.connect();
  Sends sends;
  for (int index = 0; index < 10; ++index) sends.push_back(queue.send({.body = std::to_string(index)}));
  EXPECT_THAT(failures_among(world, sends), ElementsAre(7));
  for (const auto& [body, count] : tries) EXPECT_EQ(count, body == "3" ? 2 : 1) << body;
  EXPECT_EQ(world.stored(), 9);
}

TEST(Sends, IsolateAnEntryThatFailsTheWholeCall) {
  World world({.fifo = true});
  Queue& queue = world.connect();
  Sends sends;
  sends.push_back(queue.send(in_group("a-1")));
  sends.push_back(queue.send({.body = "no dedup id", .group_id = "b"}));
  sends.push_back(queue.send({.body = "no group", .dedup_id = "c"}));
  sends.push_back(queue.send(in_group("d-1")));
  sends.push_back(queue.send(in_group("c-1")));
  EXPECT_THAT(failures_among(world, sends), ElementsAre(1, 2));
  EXPECT_EQ(world.stored(), 3);
}

TEST(Sends, ThatAreDroppedBeforeTheyLeaveStopTheirGroup) {
  World world({.fifo = true});
  Queue& queue = world.connect();
  Sends sends;
  sends.push_back(queue.send(in_group("a-1")));
  (void)queue.send(in_group("a-2"));
  sends.push_back(queue.send(in_group("a-3")));
  EXPECT_THAT(failures_among(world, sends), ElementsAre(1));
  EXPECT_THAT(world.take_bodies(world.url), ElementsAre("a-1"));
}

TEST(Sends, DoNotOvertakeOneOfTheirGroupThatSqsWouldNotTake) {
  World world({.fifo = true});
  world.network.refuse_entry = [](Action, const std::string& body) {
    return body == "a-1" ? std::optional(test::FaultySqs::server_fault()) : std::nullopt;
  };
  Queue& queue = world.connect();
  Sends sends;
  for (const char* body : {"a-1", "a-2", "b-1"}) sends.push_back(queue.send(in_group(body)));
  EXPECT_THAT(failures_among(world, sends), ElementsAre(0, 1));
  EXPECT_THAT(world.take_bodies(world.url), ElementsAre("b-1"));
}

TEST(Sends, OfOneGroupShareACallWhenTheirOrderIsFree) {
  World world({.fifo = true});
  Queue& queue = world.connect();
  Sends sends;
  for (const char* body : {"a-1", "a-2", "a-3"}) sends.push_back(queue.send(in_group(body), Order::any));
  EXPECT_THAT(failures_among(world, sends), ElementsAre());
  EXPECT_EQ(world.network.calls[Action::send], 1);
}

TEST(Sends, KeepEachGroupInOrderThroughFailedEntries) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    World world({.fifo = true}, seed);
    world.network.jitter = 30ms;
    world.network.fail_at_random(0.15);
    world.network.refuse = world.network.lose_reply = {};
    Queue& queue = world.connect();
    Sends sends;
    std::map<std::string, Bodies> sent;
    for (int index = 0; index < 100; ++index) {
      const std::string body = fmt::format("g{}-{}", world.loop.random().next() % 5, index);
      sent[group_of(body)].push_back(body);
      sends.push_back(queue.send(in_group(body)));
      world.loop.run_for(world.loop.random().between(0s, 5ms));
    }
    EXPECT_THAT(failures_among(world, sends), ElementsAre());
    std::map<std::string, Bodies> arrived;
    for (const std::string& body : world.take_bodies(world.url)) arrived[group_of(body)].push_back(body);
    EXPECT_EQ(arrived, sent) << "seed " << seed;
  }
}

TEST(Deletes, ReportAHandleThatIsNotValid) {
  World world;
  Queue& queue = world.connect();
  Future<> good = queue.delete_message(receive_handle(world));
  EXPECT_EQ(test::failure_of([&] { block_on(world.loop, queue.delete_message("nonsense")); }).type,
            ErrorType::invalid_receipt_handle);
  block_on(world.loop, std::move(good));
  EXPECT_EQ(world.stored(), 0);
}

TEST(Leases, HideAMessageForAsLongAsTheyLive) {
  World world({.visibility_timeout = 2});
  {
    const Lease lease(world.connect(), receive_handle(world), 2s);
    for (int look = 0; look < 100; ++look) {
      world.loop.run_for(300ms);
      ASSERT_EQ(world.visible(), 0);
    }
  }
  world.loop.run_for(2100ms);
  EXPECT_EQ(world.visible(), 1);
}

TEST(Leases, EndWithADeleteThroughTheQueue) {
  World world({.visibility_timeout = 2});
  Queue& queue = world.connect();
  const Lease lease(queue, receive_handle(world), 2s);
  block_on(world.loop, queue.delete_message(lease.receipt_handle()));
  world.loop.run_for(10s);
  EXPECT_EQ(world.network.calls[Action::change_visibility], 0);
  EXPECT_THAT(world.log_lines, ElementsAre());
}

TEST(Leases, NeverOverwriteAVisibilityChangeWhateverTheTiming) {
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    World world({.visibility_timeout = 2}, seed);
    world.network.jitter = 300ms;
    Queue& queue = world.connect();
    block_on(world.loop, queue.url());
    const Lease lease(queue, receive_handle(world), 2s);
    world.loop.run_for(world.loop.random().between(950ms, 1100ms));
    block_on(world.loop, queue.change_visibility(lease.receipt_handle(), 60s));
    world.loop.run_for(58s);
    EXPECT_EQ(world.visible(), 0) << "seed " << seed;
    world.loop.run_for(3s);
    EXPECT_EQ(world.visible(), 1) << "seed " << seed;
  }
}

TEST(Leases, LastAlmostTwelveHoursAndThenSaySo) {
  World world({.visibility_timeout = 3000});
  const Lease lease(world.connect(), receive_handle(world), 3000s);
  world.loop.run_for(12h - 1min);
  EXPECT_EQ(world.visible(), 0);
  world.loop.run_for(2min);
  EXPECT_EQ(world.visible(), 1);
  EXPECT_THAT(world.log_lines, ElementsAre(testing::HasSubstr("12 hours")));
}

TEST(LeaseClocks, NeverShortenAndNeverPassTheCap) {
  Random random(7);
  for (int round = 0; round < 300; ++round) {
    const Time received{24h};
    const auto timeout = std::chrono::ceil<Seconds>(random.between(60s, round % 2 == 0 ? 1h : 12h));
    LeaseClock clock(received, timeout);
    Time hidden_until = received + timeout;
    while (clock.renew_at() != Time::max()) {
      const Time now = clock.renew_at() - random.between(0s, Duration(timeout) / 8);
      ASSERT_TRUE(clock.is_due(now));
      ASSERT_LE(now, hidden_until);
      const std::optional<Seconds> asked = clock.begin_renewal(now);
      if (!asked) break;
      ASSERT_GT(now + *asked, hidden_until);
      hidden_until = now + *asked;
      ASSERT_LT(hidden_until, received + 12h);
      clock.renewed(now, *asked);
    }
    EXPECT_GT(hidden_until, received + 12h - 1min);
  }
}

}  // namespace
}  // namespace millrace::delivery
