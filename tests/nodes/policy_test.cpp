// What stands beside every step: timeouts, retries, `on_error`, `into`, and the pipeline's `defaults`.
#include "nodes/world.hpp"

namespace millrace::test {
namespace {

class Policy : public World {
 protected:
  void fail_first(std::size_t count, int status = 400) {
    service = [this, count, status](const net::HttpRequest& /*request*/) {
      return net::HttpResponse{.status = calls.size() <= count ? status : 200, .body = R"({"rate":2})"};
    };
  }
};

TEST_F(Policy, AFailedMessageStaysAndItsNeighboursGo) {
  start_steps("- function: if (body.n === 2) throw new Error('no')\n- print");
  feed({R"({"n":1})", R"({"n":2})", R"({"n":3})"});
  EXPECT_THAT(printed, ElementsAre(R"({"n":1})", R"({"n":3})"));
  EXPECT_THAT(bodies("in"), ElementsAre(R"({"n":2})"));
  EXPECT_THAT(logged, HasSubstr(messages("in")[0].message_id + " failed at function#1"));
}

TEST_F(Policy, AnUndecodableBodyIsDeadLetteredUnchangedAndNeverLogged) {
  start_steps("- print");
  feed({R"({"diagnosis":)"});
  loop.run_for(3min);
  EXPECT_THAT(printed, IsEmpty());
  EXPECT_THAT(bodies("dead"), ElementsAre(R"({"diagnosis":)"));
  EXPECT_THAT(logged, HasSubstr(messages("dead")[0].message_id));
  EXPECT_THAT(logged, Not(HasSubstr("diagnosis")));
}

TEST_F(Policy, RetriesAsOftenAsAskedAndOnlyTheStepThatFailed) {
  fail_first(2);
  start_steps("- print\n- http: http://crm/\n  retry_on_fail: 2\n- print");
  feed({"{}"});
  EXPECT_EQ(calls.size(), 3);
  EXPECT_THAT(printed, ElementsAre("{}", R"({"rate":2})"));
  EXPECT_THAT(bodies("in"), IsEmpty());
}

TEST_F(Policy, GivesUpAfterTheLastRetry) {
  fail_first(3);
  start_steps("- http: http://crm/\n  retry_on_fail: 2");
  feed({"{}"});
  EXPECT_EQ(calls.size(), 3);
  EXPECT_EQ(bodies("in").size(), 1);
}

TEST_F(Policy, ARetryDoesNotRepeatTheScriptsBeforeIt) {
  fail_first(1);
  start_steps(
      "- set: {n: body.n + 1}\n- http: {url: 'http://crm/{{ body.n }}'}\n  retry_on_fail: 1\n  into: r\n- print");
  feed({R"({"n":1})"});
  ASSERT_EQ(calls.size(), 2);
  EXPECT_EQ(calls[1].target, "/2");
  EXPECT_THAT(printed, ElementsAre(R"({"n":2})"));
}

TEST_F(Policy, TimeoutsHaveRetriesOfTheirOwn) {
  service_delay = 1min;
  start_steps(
      "- http: http://crm/\n  timeout: 100ms\n  retry_on_fail: 9\n  retry_on_timeout: 1\n  on_error: [{function: "
      "throw error.type}]");
  feed({"{}"});
  EXPECT_EQ(calls.size(), 2);
  EXPECT_EQ(failures.at(0).error.message, "Timeout");
}

TEST_F(Policy, ContinueGoesOnWithTheMessageAsItWas) {
  start_steps(
      "- function: body.n = 2; throw new Error('no')\n  on_error: continue\n- set: {step: error.step}\n- print");
  feed({R"({"n":1})"});
  EXPECT_THAT(printed, ElementsAre(R"({"n":1,"step":"function#1"})"));
}

TEST_F(Policy, DropAcknowledgesAndSaysSo) {
  start_steps("- fail: bad\n  on_error: drop\n- print");
  feed({"{}"});
  EXPECT_THAT(printed, IsEmpty());
  EXPECT_THAT(bodies("in"), IsEmpty());
  EXPECT_THAT(logged, HasSubstr("dropped by `on_error`"));
}

TEST_F(Policy, ErrorStepsSeeTheErrorAndEndTheRun) {
  start_steps(R"(
- id: send
  sqs_send: "{{ body.to }}"
  on_error:
    - function: return {type:error.type, step:error.step, code:error.awsCode, helps:error.solution.length > 0}
    - print
- print)");
  feed({R"({"to":"nowhere"})"});
  ASSERT_EQ(printed.size(), 1);
  EXPECT_THAT(printed[0], HasSubstr(R"({"type":"Queue Not Found","step":"send","code":")"));
  EXPECT_THAT(printed[0], HasSubstr(R"("helps":true)"));
  EXPECT_THAT(bodies("in"), IsEmpty());
}

TEST_F(Policy, AFailureAmongErrorStepsKeepsTheMessage) {
  start_steps("- fail: first", "sqs: in", "    defaults: {on_error: [print, {fail: second}]}");
  feed({"{}"});
  EXPECT_EQ(printed.size(), 1);
  EXPECT_EQ(failures.at(0).error.message, "second");
  EXPECT_EQ(bodies("in").size(), 1);
}

TEST_F(Policy, ErrorStepsThatEndInFailDoNotHideAnOutage) {
  service = [](const net::HttpRequest& /*request*/) { return net::HttpResponse{503}; };
  start(R"(
queues: {in: {visibility_timeout: 2s, dead_letter: {queue: dead, after: 3}}, dead: {}}
pipelines:
  p:
    trigger: {sqs: in}
    steps: [{id: crm, http: "http://crm/", on_error: [{log: noted}, {fail: gave up}]}, print])");
  feed(Strings(30, "{}"));
  loop.run_for(10min);
  EXPECT_THAT(bodies("dead"), IsEmpty());
  EXPECT_EQ(failures.at(0).step, "crm");
  service = [](const net::HttpRequest& /*request*/) { return net::HttpResponse{200}; };
  loop.run_for(1min);
  EXPECT_EQ(printed.size(), 30);
}

TEST_F(Policy, AStepsOwnSettingsBeatTheDefaults) {
  fail_first(100);
  start_steps("- http: http://crm/a\n- http: http://crm/b\n  retry_on_fail: 0\n  on_error: fail", "sqs: in",
              "    defaults: {retry_on_fail: 1, on_error: continue}");
  feed({"{}"});
  ASSERT_EQ(calls.size(), 3);
  EXPECT_EQ(calls[2].target, "/b");
  EXPECT_EQ(bodies("in").size(), 1);
}

TEST_F(Policy, DefaultRetriesDoNotMultiplyThroughNesting) {
  fail_first(100);
  start_steps("- switch: [{steps: [{for_each: {in: '[1]', steps: [{http: 'http://crm/'}]}}]}]", "sqs: in",
              "    defaults: {retry_on_fail: 2}");
  feed({"{}"});
  EXPECT_EQ(calls.size(), 3);
}

TEST_F(Policy, IntoLeavesTheBodyAlone) {
  fail_first(0);
  start_steps(R"(
- {http: "http://crm/", into: customer}
- {function: return 10, into: ten}
- {sqs_send: out, into: sent}
- set: {tax: vars.customer.rate * vars.ten, id: vars.sent.messageId}
- print)");
  feed({R"({"a":1.50})"});
  EXPECT_THAT(bodies("out"), ElementsAre(R"({"a":1.50})"));
  EXPECT_THAT(printed, ElementsAre(R"({"a":1.50,"tax":20,"id":")" + messages("out")[0].message_id + "\"}"));
}

TEST_F(Policy, EachStepCountsWhatItDropped) {
  start_steps("- filter: body.n > 1\n- filter: body.n > 2\n- print");
  feed({R"({"n":1})", R"({"n":1})", R"({"n":2})", R"({"n":3})"});
  const engine::Pipeline& pipeline = *runtime.find("p");
  EXPECT_EQ(pipeline.step_stats()[0].dropped, 2);
  EXPECT_EQ(pipeline.step_stats()[1].dropped, 1);
  EXPECT_EQ(pipeline.step_stats()[2].succeeded, 1);
  EXPECT_EQ(pipeline.stats().dropped, 3);
  EXPECT_THAT(bodies("in"), IsEmpty());
}

TEST_F(Policy, ContinueUndoesWhatAFailedBranchChanged) {
  start_steps("- switch: [{steps: [{set: {n: 2}}, {fail: no}]}]\n  on_error: continue\n- print");
  feed({R"({"n":1})"});
  EXPECT_THAT(printed, ElementsAre(R"({"n":1})"));
}

TEST_F(Policy, ABadAttributeIsNotBlamedOnAnEarlierScript) {
  start_steps(R"(
- {set: {n: 1}, on_error: drop}
- function: 'attributes.raw = {type: "Binary", value: "!"}'
- print)");
  feed({"{}"});
  EXPECT_EQ(bodies("in").size(), 1);
  EXPECT_EQ(failures.at(0).step, "function#2");
}

TEST_F(Policy, TheDefaultErrorStepsSendForEachStepThatFailed) {
  start_steps("- for_each: {in: '[1]', steps: [{fail: no}]}\n- for_each: {in: '[2]', steps: [{fail: no}]}", "sqs: in",
              "    defaults: {on_error: [{sqs_send: {queue: out-fifo, group_id: g}}]}");
  feed({"{}"});
  EXPECT_THAT(bodies("out-fifo.fifo"), ElementsAre("1", "2"));
}

}  // namespace
}  // namespace millrace::test
