#include "nodes/world.hpp"

namespace millrace::test {
namespace {

using Triggers = World;

TEST_F(Triggers, SqsMetaHasWhatTheDesignNames) {
  start_steps("- function: return Object.keys(meta).sort().join()\n- print", "sqs: in-fifo");
  put("in-fifo.fifo", {.body = "{}", .group_id = "g"});
  loop.run_for(1s);
  EXPECT_THAT(printed,
              ElementsAre(R"("approximateReceiveCount,connection,messageDeduplicationId,messageGroupId,)"
                          R"(messageId,pipeline,queueUrl,receiptHandle,sentTimestamp,sequenceNumber,timestamp")"));
}

TEST_F(Triggers, ScheduledRunsNeverOverlap) {
  service_delay = 7s;
  start_steps("- http: http://crm/", "schedule: {every: 3s}");
  loop.run_for(59s);
  EXPECT_EQ(calls.size(), 6);
  EXPECT_EQ(most_calls_at_once, 1);
}

TEST_F(Triggers, AScheduleGoesOnAfterAFailureAndRestsWhilePaused) {
  start_steps("- fail: no", "schedule: 10s");
  loop.run_for(25s);
  EXPECT_EQ(failures.size(), 3);
  runtime.find("p")->set_paused(true);
  loop.run_for(1min);
  EXPECT_EQ(failures.size(), 3);
  runtime.find("p")->set_paused(false);
  loop.run_for(1s);
  EXPECT_EQ(failures.size(), 4);
}

TEST_F(Triggers, ABatchHoldsUpToTwoThousand) {
  start_steps("- function: return body.length\n- print", "sqs: {queue: in, batch: {size: 2000, wait: 10s}}");
  feed(Strings(2003, "{}"));
  loop.run_for(20s);
  EXPECT_THAT(printed, ElementsAre("2000", "3"));
  EXPECT_THAT(bodies("in"), IsEmpty());
}

TEST_F(Triggers, ABatchCanFailSingleMessages) {
  start_steps("- fail: {only: '{{ body.flatMap((record, index) => record.bad ? [index] : []) }}'}\n- print",
              "sqs: {queue: in, batch: {size: 4, wait: 1s}}");
  feed({R"({"n":1})", "not json", R"({"bad":true})", R"({"n":4})"});
  EXPECT_THAT(printed, ElementsAre(R"([{"n":1},{"bad":true},{"n":4}])"));
  EXPECT_THAT(bodies("in"), ElementsAre("not json", R"({"bad":true})"));
}

TEST_F(Triggers, InAFifoBatchAFailureKeepsItsGroupsLaterMessages) {
  start_steps("- print");
  for (const char* name : {"a1", "a2", "b1", "a3"})
    put("in-fifo.fifo", {.body = name, .group_id = std::string(name, 1)});
  start_steps("- fail: {only: \"{{ body.includes('a2') ? body.indexOf('a2') : [] }}\"}",
              "sqs: {queue: in-fifo, encoding: text, batch: {size: 10, wait: 1s}}");
  loop.run_for(5s);
  EXPECT_THAT(bodies("in-fifo.fifo"), ElementsAre("a2", "a3"));
}

TEST_F(Triggers, ARateLeavesTheRestOnTheQueue) {
  start_steps("- print", "sqs: {queue: in, rate: 120/m}");
  feed(Strings(100, "{}"));
  loop.run_for(15s);
  EXPECT_NEAR(static_cast<double>(printed.size()), 40, 3);
  EXPECT_LE(broker.summaries().at(1).depth.in_flight, 3);
}

TEST_F(Triggers, AReloadRestartsOnlyWhatChanged) {
  const auto file = [](const std::string& text) {
    return "pipelines:\n  same: {trigger: {schedule: 1d}, steps: [print]}\n"
           "  other: {trigger: {schedule: 1d}, steps: [{function: return " +
           text + "}, print]}";
  };
  start(file("1"));
  loop.run_for(1s);
  start("# a comment\n" + file("2"));
  loop.run_for(1s);
  EXPECT_THAT(printed, testing::UnorderedElementsAre("{}", "1", "2"));
}

TEST_F(Triggers, AReloadBringsAQueuesSettingsUpToDate) {
  start("queues: {q: {delay: 5s, dead_letter: d}, d: {}}");
  put("q", {"kept"});
  start("queues: {q: {visibility_timeout: 2m}, d: {}}");
  sqs::StringMap attributes = block_on(loop, broker.get_queue_attributes("q", {"All"}));
  EXPECT_EQ(attributes["VisibilityTimeout"], "120");
  EXPECT_EQ(attributes["DelaySeconds"], "0");
  EXPECT_FALSE(attributes.contains("RedrivePolicy"));
  EXPECT_THAT(bodies("q"), ElementsAre("kept"));
}

}  // namespace
}  // namespace millrace::test
