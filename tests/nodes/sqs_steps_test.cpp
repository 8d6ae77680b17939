#include "nodes/world.hpp"

namespace millrace::test {
namespace {

class SqsSteps : public World {
 protected:
  /// A pipeline that runs once now, and not again within the test.
  void run_once(const std::string& steps, const Strings& waiting = {}) {
    start_steps("- print");
    block_on(loop, runtime.drain(1s));
    for (const std::string& body : waiting) put("in", {body});
    network.calls.clear();
    start_steps(steps, "schedule: 1d");
    loop.run_for(1s);
  }
};

TEST_F(SqsSteps, ARelayKeepsBytesAndAttributes) {
  const sqs::MessageAttributes attributes{
      {"text", {"String", "a"}}, {"count", {"Number.long", "1.50"}}, {"raw", {"Binary", {"\x00\xFF\x80", 3}}}};
  const std::string body = "{\"emoji\" : \"😀\",\r\n \"n\": 1e2}";
  start_steps("- function: attributes.added = body.n\n- sqs_send: out");
  put("in", {body, attributes});
  loop.run_for(5s);
  sqs::MessageAttributes expected = attributes;
  expected["added"] = {"Number", "100"};
  EXPECT_THAT(bodies("out"), ElementsAre(body));
  EXPECT_EQ(messages("out").at(0).attributes, expected);
}

TEST_F(SqsSteps, ABigIntegerKeepsEveryDigitInBodyAndGroup) {
  start_steps("- set: {copy: body.id}\n- sqs_send: {queue: out-fifo, group_id: '{{ body.id }}'}");
  feed({R"({"id":9007199254740993})"});
  EXPECT_THAT(bodies("out-fifo.fifo"), ElementsAre(R"({"id":9007199254740993,"copy":9007199254740993})"));
  EXPECT_EQ(messages("out-fifo.fifo").at(0).system.group_id, "9007199254740993");
}

TEST_F(SqsSteps, EqualBodiesAreBothSentAndARedeliveryIsNot) {
  start_steps("- sqs_send: out-fifo\n- function: if (meta.approximateReceiveCount < 2) throw 'again'", "sqs: in-fifo");
  put("in-fifo.fifo", {.body = R"({"tick":1})", .group_id = "a"});
  put("in-fifo.fifo", {.body = R"({"tick":1})", .group_id = "b"});
  loop.run_for(2min);
  EXPECT_EQ(failures.size(), 2);
  EXPECT_THAT(bodies("in-fifo.fifo"), IsEmpty());
  ASSERT_EQ(bodies("out-fifo.fifo").size(), 2);
  EXPECT_EQ(messages("out-fifo.fifo")[1].system.group_id, "b");
}

TEST_F(SqsSteps, AFifoSendWithNoGroupNeverLeaves) {
  start_steps("- sqs_send: out-fifo");
  feed({"{}"});
  EXPECT_EQ(network.calls[FaultySqs::Action::send], 0);
  EXPECT_THAT(failures.at(0).error.solution, HasSubstr("group_id"));
}

TEST_F(SqsSteps, EveryFieldOfASendCanComeFromTheMessage) {
  start_steps(R"(
- sqs_send: {queue: "{{ body.to }}", body: {id: "{{ body.id }}"}, delay: "{{ body.wait }}", attributes: "{{ body.tags }}"}
- function: return meta.sqs
- print)");
  feed({R"({"to":"out","id":7,"wait":"1m","tags":{"kind":"x"}})"});
  const broker::PeekedMessage sent = broker.peek({"out"}).messages.at(0);
  EXPECT_EQ(sent.message.body, R"({"id":7})");
  EXPECT_EQ(sent.message.attributes.at("kind").value, "x");
  EXPECT_EQ(sent.state, broker::MessageState::delayed);
  EXPECT_THAT(printed.at(0), HasSubstr(R"("operation":"send","queueUrl":"http://127.0.0.1:9324/000000000000/out")"));
}

TEST_F(SqsSteps, AValueFromTheMessageIsCheckedAndNotQuoted) {
  start_steps("- sqs_send: {queue: out, delay: '{{ body.wait }}'}");
  feed({R"({"wait":"secret"})"});
  EXPECT_THAT(logged, HasSubstr("`delay` must be a duration"));
  EXPECT_THAT(logged, Not(HasSubstr("secret")));
}

TEST_F(SqsSteps, ARefusalOfTheBrokersQuotesNothingOfTheBody) {
  for (const char* step : {"- sqs_delete: {queue: out, receipt_handle: '{{ body.text }}'}",
                           "- sqs_visibility: {queue: out, visibility_timeout: 1, receipt_handle: '{{ body.text }}'}",
                           "- sqs_attributes: {queue: out, names: '{{ body.text }}'}"}) {
    start_steps(step);
    feed({R"({"text":"secret"})"});
  }
  EXPECT_EQ(failures.size(), 3);
  EXPECT_THAT(logged, Not(HasSubstr("secret")));
}

TEST_F(SqsSteps, AMessageThatSqsWouldRefuseFailsAloneAndIsNotRetried) {
  start_steps("- function: return body.text.repeat(body.times)\n- {sqs_send: out, retry_on_fail: 5}");
  feed({R"({"text":"a\u0001","times":1})", R"({"text":"b","times":1})", R"({"text":"c","times":1048577})"});
  EXPECT_THAT(bodies("out"), ElementsAre("b"));
  EXPECT_EQ(bodies("in").size(), 2);
  EXPECT_EQ(runtime.find("p")->step_stats()[1].failed, 2);
}

TEST_F(SqsSteps, ASendThatWasRefusedKeepsItsSource) {
  network.refuse_entry = [](FaultySqs::Action /*action*/, const std::string& body) {
    return body == R"({"n":7})" ? std::optional(sqs::EntryFailure{true, {ErrorType::invalid_request, "no"}})
                                : std::nullopt;
  };
  start_steps("- sqs_send: out");
  feed({R"({"n":6})", R"({"n":7})", R"({"n":8})"});
  EXPECT_THAT(bodies("in"), ElementsAre(R"({"n":7})"));
  EXPECT_EQ(bodies("out").size(), 2);
}

TEST_F(SqsSteps, ReceiveGivesDecodedMessagesWithTheirHandles) {
  run_once(R"(
- sqs_receive: in
- function: |
    return [body.count, body.messages.map((m) => m.body), Object.keys(body.messages[0]), meta.sqs.autoDeleted];
- print)",
           {R"({"a":1})", "plain"});
  EXPECT_THAT(printed, ElementsAre(R"([2,[{"a":1},"plain"],["messageId","body","attributes","messageAttributes",)"
                                   R"("receiptHandle","queueUrl"],false])"));
  EXPECT_EQ(bodies("in").size(), 2);
}

TEST_F(SqsSteps, AnEmptyQueueEndsTheRunAfterTheWholeWait) {
  run_once("- {sqs_receive: in, timeout: 1s}\n- print");
  loop.run_for(25s);
  EXPECT_THAT(printed, IsEmpty());
  EXPECT_THAT(failures, IsEmpty());
  EXPECT_EQ(runtime.find("p")->stats().succeeded, 1);
}

TEST_F(SqsSteps, AutoDeleteWaitsForTheRunToSucceed) {
  const std::string receive = "- sqs_receive: {queue: in, auto_delete: true, visibility_timeout: 1s}\n";
  run_once(receive + "- fail: no", {"1"});
  EXPECT_EQ(bodies("in").size(), 1);
  start_steps(receive + "- print", "schedule: 1d");
  loop.run_for(5s);
  EXPECT_THAT(printed.at(0), Not(HasSubstr("receiptHandle")));
  EXPECT_THAT(bodies("in"), IsEmpty());
}

TEST_F(SqsSteps, ReceivedMessagesStayHiddenUntilTheRunEnds) {
  service_delay = 20s;
  run_once("- sqs_receive: {queue: in, visibility_timeout: 2s}\n- http: http://crm/", {"1"});
  for (int second = 0; second < 18; ++second) {
    loop.run_for(1s);
    ASSERT_EQ(broker.peek({"in"}).messages.at(0).state, broker::MessageState::in_flight);
  }
  loop.run_for(10s);
  EXPECT_EQ(broker.peek({"in"}).messages.at(0).state, broker::MessageState::visible);
}

TEST_F(SqsSteps, DeletesInALoopShareOneCall) {
  run_once(R"(
- sqs_receive: in
- for_each:
    in: body.messages
    steps:
      - {http: "http://crm/", into: reply}
      - sqs_delete: {queue: "{{ item.queueUrl }}", receipt_handle: "{{ item.receiptHandle }}"})",
           Strings(10, "{}"));
  EXPECT_THAT(bodies("in"), IsEmpty());
  EXPECT_EQ(network.calls[FaultySqs::Action::remove], 1);
}

TEST_F(SqsSteps, DeletingManyReportsEachEntry) {
  run_once(R"(
- sqs_receive: in
- sqs_delete: {queue: in, receipt_handles: "{{ ['wrong', body.messages[0].receiptHandle] }}"}
  into: result
- function: return [vars.result.successful[0].index, vars.result.failed[0].type, meta.sqs.deleted]
- print)",
           {"1"});
  EXPECT_THAT(printed, ElementsAre(R"([1,"Invalid Receipt Handle",1])"));
  EXPECT_THAT(bodies("in"), IsEmpty());
}

TEST_F(SqsSteps, WithoutAutoDeleteOnlyTheStepDeletes) {
  start_steps("- filter: body.done\n- sqs_delete", "sqs: {queue: in, auto_delete: false}");
  feed({R"({"done":true})", R"({"done":false})"});
  EXPECT_THAT(bodies("in"), ElementsAre(R"({"done":false})"));
}

TEST_F(SqsSteps, OneRecordCannotDeleteWhatAnotherFails) {
  start_steps("- function: if (body.bad) throw 'no'\n- sqs_delete",
              "sqs: {queue: in, auto_delete: false, encoding: json_array}");
  feed({R"([{},{"bad":true}])", "[{},{}]"});
  EXPECT_THAT(bodies("in"), ElementsAre(R"([{},{"bad":true}])"));
}

TEST_F(SqsSteps, AVisibilityThatAStepSetBeatsTheBackoff) {
  start_steps("- sqs_visibility: 10m\n- fail: later", "sqs: {queue: in, backoff: {first: 1s}}");
  feed({"{}"});
  loop.run_for(9min);
  EXPECT_EQ(failures.size(), 1);
  loop.run_for(2min);
  EXPECT_EQ(failures.size(), 2);
}

TEST_F(SqsSteps, AttributesComeWithTheirTypes) {
  run_once("- sqs_attributes: {queue: in, names: [ApproximateNumberOfMessages]}\n- print", {"1", "2"});
  EXPECT_THAT(printed, ElementsAre(R"({"ApproximateNumberOfMessages":2})"));
}

TEST_F(SqsSteps, ListPagesUpToItsLimit) {
  for (int index = 0; index < 1200; ++index) block_on(loop, broker.create_queue({"many-" + std::to_string(index)}));
  run_once("- sqs_list: {prefix: many-, max_items: 1100}\n- function: return new Set(body.queueUrls).size\n- print");
  EXPECT_THAT(printed, ElementsAre("1100"));
}

TEST_F(SqsSteps, ARetryDeletesOnlyWhatItReceivedItself) {
  run_once(R"(
- retry_on_fail: 1
  switch:
    - steps:
        - sqs_receive: {queue: in, max_messages: 1, auto_delete: true}
        - function: return body.messages[0].body
        - sqs_send: {queue: out-fifo, group_id: g}
        - function: if (body === "bad") throw "no")",
           {"bad", "good"});
  EXPECT_THAT(bodies("in"), ElementsAre("bad"));
  EXPECT_THAT(bodies("out-fifo.fifo"), ElementsAre("bad", "good"));
}

TEST_F(SqsSteps, ALoopThatFailedDeletesNothingEvenIfThatIsHandled) {
  start_steps(
      "- for_each: {in: body.items, steps: [{function: if (item) throw 'no'}, sqs_delete]}\n  on_error: [print]",
      "sqs: {queue: in, auto_delete: false}");
  feed({R"({"items":[0,1]})", R"({"items":[0,0]})"});
  EXPECT_THAT(bodies("in"), ElementsAre(R"({"items":[0,1]})"));
}

TEST_F(SqsSteps, OneBranchCannotDeleteWhatAnotherFails) {
  start_steps("- parallel: [[sqs_delete], [{function: if (body.bad) throw 'no'}]]",
              "sqs: {queue: in, auto_delete: false}");
  feed({R"({"bad":true})", "{}"});
  EXPECT_THAT(bodies("in"), ElementsAre(R"({"bad":true})"));
}

TEST_F(SqsSteps, ADrainDoesNotPassForAnEmptyQueue) {
  start_steps("- sqs_receive: out\n- print");
  feed({"{}"});
  block_on(loop, runtime.drain(5s));
  EXPECT_EQ(bodies("in").size(), 1);
}

TEST_F(SqsSteps, ADrainEndsAScheduledPollAtOnce) {
  run_once("- sqs_receive: in");
  const Time start = loop.now();
  block_on(loop, runtime.drain(25s));
  EXPECT_LT(loop.now() - start, 2s);
}

}  // namespace
}  // namespace millrace::test
