#include "nodes/world.hpp"

namespace millrace::test {
namespace {

using Flow = World;

TEST_F(Flow, SwitchTakesTheFirstMatchAndGoesOn) {
  start_steps(R"(
- switch:
    - {when: body.n > 10, steps: [{set: {size: "'large'"}}]}
    - {when: body.n > 1, steps: [{set: {size: "'medium'"}}]}
- print)",
              "sqs: {queue: in, concurrency: 1}");
  feed({R"({"n":11})", R"({"n":2})", R"({"n":0})"});
  EXPECT_THAT(printed, ElementsAre(R"({"n":11,"size":"large"})", R"({"n":2,"size":"medium"})", R"({"n":0})"));
}

TEST_F(Flow, AConditionMustGiveABoolean) {
  start_steps("- switch: [{when: body.n, steps: [print]}]");
  feed({R"({"n":1})"});
  EXPECT_THAT(printed, IsEmpty());
  EXPECT_EQ(failures.at(0).error.type, ErrorType::script);
}

TEST_F(Flow, ARetriedBranchStartsFromTheSameMessage) {
  service = [this](const net::HttpRequest& /*request*/) { return net::HttpResponse{calls.size() == 1 ? 400 : 200}; };
  start_steps(R"(
- switch: [{steps: [{set: {n: body.n + 1}}, {http: "http://crm/", into: r}]}]
  retry_on_fail: 1
- print)");
  feed({R"({"n":1})"});
  EXPECT_THAT(printed, ElementsAre(R"({"n":2})"));
}

TEST_F(Flow, ForEachGivesItemsInOrderAndRestoresTheBody) {
  start_steps(R"(
- for_each:
    in: body.items
    steps:
      - filter: item !== "b"
      - function: return `${index}${body}`
      - print
  into: results
- set: {results: vars.results}
- print)");
  feed({R"({"items":["a","b","c"]})"});
  EXPECT_THAT(printed, ElementsAre(R"("0a")", R"("2c")", R"({"items":["a","b","c"],"results":["0a","2c"]})"));
}

TEST_F(Flow, AFailedItemStopsTheLoopAndKeepsTheMessage) {
  start_steps("- for_each: {in: body.items, steps: [{function: if (item === 2) throw 'no'}, {sqs_send: out}]}");
  feed({R"({"items":[1,2,3]})"});
  EXPECT_THAT(bodies("out"), ElementsAre("1"));
  EXPECT_EQ(bodies("in").size(), 1);
  EXPECT_EQ(failures.at(0).step, "function#1.1");
}

TEST_F(Flow, ItemsCallOneAtATimeUnlessToldOtherwise) {
  const std::string loop_over = "- for_each: {in: body.items, steps: [{http: 'http://crm/{{ item }}'}]";
  start_steps(loop_over + "}");
  feed({R"({"items":[1,2,3,4,5]})"});
  EXPECT_EQ(most_calls_at_once, 1);
  EXPECT_EQ(calls.at(4).target, "/5");

  start_steps(loop_over + ", concurrency: 3}");
  feed({R"({"items":[1,2,3,4,5]})"});
  EXPECT_EQ(most_calls_at_once, 3);
  EXPECT_EQ(calls.size(), 10);
}

TEST_F(Flow, ALongLoopSendsInFullBatches) {
  start_steps("- for_each: {in: '[...Array(2500).keys()]', steps: [{sqs_send: out}]}");
  feed({"{}"});
  EXPECT_EQ(bodies("out").size(), 2500);
  EXPECT_EQ(network.calls[FaultySqs::Action::send], 250);
}

TEST_F(Flow, ALongLoopKeepsItsOrderInAFifoGroupHoweverLongThatTakes) {
  network.round_trip = 100ms;
  network.jitter = 20ms;
  start_steps(R"(
- for_each:
    in: '[...Array(1200).keys()]'
    steps: [{sqs_send: {queue: out-fifo, group_id: g}}])");
  feed({"{}"});
  loop.run_for(3min);
  const Strings sent = bodies("out-fifo.fifo");
  ASSERT_EQ(sent.size(), 1200);
  for (std::size_t index = 0; index < sent.size(); ++index) ASSERT_EQ(sent[index], std::to_string(index));
  EXPECT_THAT(failures, IsEmpty());
}

TEST_F(Flow, NoFifoSendOvertakesOneThatFailed) {
  network.refuse_entry = [](FaultySqs::Action /*action*/, const std::string& body) -> std::optional<sqs::EntryFailure> {
    if (body == "refused") return sqs::EntryFailure{true, sqs::make_error("InvalidParameterValue", "no")};
    return body.starts_with("unlucky") ? std::optional(FaultySqs::server_fault()) : std::nullopt;
  };
  start_steps(R"(
- for_each:
    in: body.items
    steps: [{sqs_send: {queue: out-fifo, group_id: "{{ meta.messageId }}"}, timeout: 100ms}])");
  feed({R"({"items":["a","refused","late"]})", R"({"items":["b","unlucky","late"]})",
        R"({"items":["c","\u0001","late"]})"});
  EXPECT_THAT(bodies("out-fifo.fifo"), testing::UnorderedElementsAre("a", "b", "c"));
  EXPECT_EQ(bodies("in").size(), 3);
}

TEST_F(Flow, FifoSendsGoOnPastOneWhoseFailureIsHandled) {
  network.refuse_entry = [](FaultySqs::Action /*action*/, const std::string& body) -> std::optional<sqs::EntryFailure> {
    if (body != "refused") return std::nullopt;
    return sqs::EntryFailure{true, sqs::make_error("InvalidParameterValue", "no")};
  };
  start_steps(R"(
- for_each:
    in: body.items
    steps: [{sqs_send: {queue: out-fifo, group_id: g}, on_error: drop}])");
  feed({R"({"items":["a","refused","b","c"]})"});
  EXPECT_THAT(bodies("out-fifo.fifo"), ElementsAre("a", "b", "c"));
}

TEST_F(Flow, NestedLoopsGiveEachFifoSendItsOwnId) {
  start_steps(R"(
- for_each:
    in: "[[1, 1], [1, 1]]"
    steps: [{for_each: {in: item, steps: [{sqs_send: {queue: out-fifo, group_id: g}}]}}])");
  feed({"{}"});
  EXPECT_EQ(bodies("out-fifo.fifo").size(), 4);
}

TEST_F(Flow, ForEachNeedsAnArray) {
  start_steps("- for_each: {in: body.items, steps: [print]}");
  feed({R"({"items":"abc"})"});
  EXPECT_THAT(failures.at(0).error.message, HasSubstr("a string, not an array"));
}

TEST_F(Flow, ParallelBranchesOverlapAndShareOnlyTheirVars) {
  start_steps(R"(
- parallel:
    - [{http: "http://crm/a", into: a}, {set: {mine: 1}}]
    - [{http: "http://crm/b", into: b}]
- set: {both: vars.a.ok && vars.b.ok}
- print)");
  feed({"{}"});
  EXPECT_EQ(most_calls_at_once, 2);
  EXPECT_THAT(printed, ElementsAre(R"({"both":true})"));
}

TEST_F(Flow, ParallelWaitsForAllAndFailsIfOneDid) {
  start_steps("- parallel: [[{fail: no}], [{http: 'http://crm/'}, print]]");
  feed({"{}"});
  EXPECT_EQ(printed.size(), 1);
  EXPECT_EQ(bodies("in").size(), 1);
}

TEST_F(Flow, AnOperationTakesParametersAndDefaults) {
  start_steps(R"(
- use: notify
  with: {topic: "{{ body.topic }}"}
- use: {operation: notify, with: {topic: again, level: 2}})",
              "sqs: in", R"(
operations:
  notify:
    params: {topic: , level: 1}
    steps: [{sqs_send: {queue: out-fifo, group_id: g, body: "{{ params.topic }}/{{ params.level }}"}}])");
  feed({R"({"topic":"shipped"})"});
  EXPECT_THAT(bodies("out-fifo.fifo"), ElementsAre("shipped/1", "again/2"));
}

TEST_F(Flow, DecodeAndEncodeChangeTheForm) {
  start_steps("- decode: csv\n- function: return body.reverse()\n- encode: json_lines\n- sqs_send: out",
              "sqs: {queue: in, encoding: text}");
  feed({"id;name\r\n007;a\r\n008;b\r\n"});
  EXPECT_THAT(bodies("out").at(0),
              testing::StartsWith("{\"id\":\"008\",\"name\":\"b\"}\n{\"id\":\"007\",\"name\":\"a\"}"));
}

TEST_F(Flow, AMessageStaysUnlessAllOfItsRecordsSucceed) {
  start_steps("- function: if (body.bad) throw 'no'\n- print", "sqs: {queue: in, encoding: json_lines}");
  feed({"{\"bad\":true}\n{}\n{}", "{\"n\":1}\n{\"n\":2}", "{\"n\":3}\n{broken"});
  EXPECT_THAT(printed, ElementsAre(R"({"n":1})", R"({"n":2})"));
  EXPECT_EQ(bodies("in").size(), 2);
}

TEST_F(Flow, LogWritesItsTemplateAsOneLine) {
  start_steps(R"(- log: "got {{ body.text }} and {{ body.list }}")");
  feed({R"({"text":"a","list":[1]})"});
  EXPECT_THAT(logged, HasSubstr("p: got a and [1]\n"));
}

TEST_F(Flow, UndefinedInATemplateFailsTheStep) {
  start_steps(R"(- sqs_send: {queue: out, body: "to {{ body.name }}"})");
  feed({"{}"});
  EXPECT_THAT(bodies("out"), IsEmpty());
  EXPECT_THAT(failures.at(0).error.describe(), HasSubstr("??"));
}

TEST_F(Flow, AnItemsFifoSendsAllLeaveBeforeTheNextItems) {
  for (const std::string queue : {"out-fifo", "\"{{ 'out-fifo' }}\""}) {
    start_steps(R"(
- for_each:
    in: "[1, 2, 3]"
    steps:
      - sqs_send: {queue: out-fifo, group_id: g, body: "open {{ item }}"}
      - sqs_send: {group_id: g, body: "close {{ item }}", queue: )" +
                queue + "}");
    feed({"{}"});
  }
  const Strings sent = bodies("out-fifo.fifo");
  ASSERT_EQ(sent.size(), 12);
  for (std::size_t index = 0; index < sent.size(); ++index) {
    EXPECT_EQ(sent[index], (index % 2 == 0 ? "open " : "close ") + std::to_string(index % 6 / 2 + 1));
  }
}

TEST_F(Flow, ARecordWithADetourKeepsItsPlaceInAFifoGroup) {
  start_steps(
      "- switch: [{when: body === 'large', steps: [{sqs_send: out}]}]\n- sqs_send: {queue: out-fifo, group_id: g}",
      "sqs: {queue: in, encoding: string_line}");
  feed({"a\nlarge\nb"});
  EXPECT_THAT(bodies("out-fifo.fifo"), ElementsAre("a", "large", "b"));
}

TEST_F(Flow, SendsToDifferentQueuesStillShareTheirCalls) {
  start_steps(R"(
- for_each:
    in: "[...Array(10).keys()]"
    steps:
      - sqs_send: "{{ 'out' }}"
      - sqs_send: {queue: in-fifo, group_id: "{{ item }}"}
      - sqs_send: {queue: out-fifo, group_id: "{{ item }}"})");
  feed({"{}"});
  EXPECT_EQ(bodies("out-fifo.fifo").size(), 10);
  EXPECT_EQ(network.calls[FaultySqs::Action::send], 3);
}

TEST_F(Flow, ABranchsTimeoutDoesNotCountEarlierItems) {
  service_delay = 400ms;
  start_steps(
      "- for_each: {in: '[1, 2, 3, 4, 5]', steps: [{switch: [{steps: [{http: 'http://crm/'}]}], timeout: 1s}]}");
  feed({"{}"});
  EXPECT_EQ(calls.size(), 5);
  EXPECT_THAT(bodies("in"), IsEmpty());
}

TEST_F(Flow, FewerItemsAreAliveWhereEachCopiesLargeVars) {
  start_steps(R"(
- function: vars.large = "x".repeat(8_000_000)
- for_each: {in: "[...Array(8).keys()]", steps: [{sqs_send: out, into: sent}]})");
  feed({"{}"});
  EXPECT_EQ(bodies("out").size(), 8);
  EXPECT_EQ(network.calls[FaultySqs::Action::send], 2);
}

TEST_F(Flow, ParallelKeepsEachBranchsChangeToVars) {
  start_steps(R"(
- function: vars.a = vars.b = vars.c = 0
- parallel: [[{function: vars.a = vars.c = vars.d = 1}], [{function: vars.b = vars.c = vars.d = 2}], [{filter: "true"}]]
- function: return [vars.a, vars.b, vars.c, vars.d]
- print)");
  feed({"{}"});
  EXPECT_THAT(printed, ElementsAre("[1,2,2,2]"));
}

TEST_F(Flow, ItemsShareLargeParamsAndSeeNoChangeToThem) {
  start_steps(R"(
- {use: each, with: {rows: "{{ [...Array(600).keys()] }}"}}
- function: return [vars.sums.at(-1), vars.sums.length, typeof params]
- print)",
              "sqs: in", R"(
operations:
  each:
    params: [rows]
    steps: [{for_each: {in: params.rows, steps: [{function: return item + params.rows.pop()}]}, into: sums}])");
  feed({"{}"});
  EXPECT_THAT(printed, ElementsAre(R"([1198,600,"undefined"])"));
}

}  // namespace
}  // namespace millrace::test
