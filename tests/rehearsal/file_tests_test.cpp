#include <gmock/gmock.h>

#include "admin/rehearsal/difference.hpp"
#include "admin/rehearsal/verdict.hpp"
#include "base/text.hpp"
#include "engine/file/load.hpp"
#include "nodes/all.hpp"

namespace millrace::admin {
namespace {

using testing::HasSubstr;

constexpr std::string_view shop = R"yaml(
queues:
  in: {dead_letter: {queue: dead, after: 3}}
  dead: {}
  out: {}
  plain: {}
  ordered: {fifo: true}
pipelines:
  relay:
    trigger: {sqs: in}
    steps:
      - filter: body.skip !== true
      - {id: crm, http: "http://crm/{{ body.id }}", into: customer, retry_on_timeout: 1}
      - log: "handled {{ body.id }}"
      - sqs_send: {queue: out, delay: 15m, attributes: {tier: "{{ vars.customer?.tier ?? 0 }}"}}
  show: {trigger: {sqs: out}, steps: [print]}
  refuse: {trigger: {sqs: out}, steps: [{fail: never}]}
  circle: {trigger: {sqs: plain}, steps: [{sqs_send: {queue: plain, delay: 15m}}]}
  twice: {trigger: {sqs: plain}, steps: [{sqs_send: {queue: ordered, group_id: g}}, {id: after, log: sent}]}
  route: {trigger: {sqs: plain}, steps: [{sqs_send: "{{ body.to }}"}]}
  api:
    trigger: {http: {path: "/items/{id}", token: secret}}
    steps: [{respond: {status: 201, headers: {X-Id: "{{ meta.params.id }}"}}}]
  lookup:
    trigger: {sqs: plain}
    steps: [{id: find, http: "http://crm/", on_error: [{log: "it said {{ error.status }}"}]}]
  tick: {trigger: {schedule: 1m}, steps: [print]}
  hang: {trigger: {sqs: plain}, steps: [{function: "for (;;) {}", timeout: 50ms}]}
tests:
  it: )yaml";

/// The problems of a test of `shop`, or else its mismatches. Empty if it passes.
std::string verdict_on(const std::string& settings) {
  const engine::Loaded loaded =
      engine::load(std::string(shop) + "{" + settings + "}", {.types = nodes::all(), .local = true});
  if (!loaded.definition) return loaded.problems.all().begin()->text;
  const engine::TestDefinition& test = *loaded.definition->tests.front();
  return join(mismatches(test.expect, record_test(loaded.definition, test)), "\n");
}

std::string relay(const std::string& mock, const std::string& expected, const std::string& more = "") {
  return verdict_on("pipeline: relay, input: {body: {id: 7, price: 1.50}}, mocks: {crm: " + mock + "}, expect: {" +
                    expected + "}" + more);
}

TEST(FileTests, EachExpectationCanHoldAndCanFail) {
  const std::vector<std::array<std::string, 3>> cases{
      {"outcome: succeeded", "outcome: dropped", "- \"dropped\"\n+ \"succeeded\""},
      {"deliveries: 1", "deliveries: 2", "- 2\n+ 1"},
      {"sent: {out: {body: {price: 1.5, id: 7}}}", "sent: {out: {body: {id: 7}}}", "\"price\": 1.5"},
      {"sent: {out: {contains: {id: 7}}}", "sent: {out: {contains: {id: '7'}}}", "sent to out"},
      {"sent: {out: {contains: '1.50'}}", "sent: {out: {contains: '1.51'}}", "sent to out"},
      {"sent: {out: {delay: 900, attributes: {tier: 2}}}", "sent: {out: {delay: 1m}}", R"(+ [{"delay": "15m"}])"},
      {"sent: {dead: []}", "sent: {out: []}", "- []\n+ [{\"body\""},
      {"sent: {dead: }", "sent: {out: }", "- []\n+ [{\"body\""},
      {"left: {in: [], out: [{}]}", "left: {out: [{}, {}]}", "left on out"},
      {"calls: {crm: {url: 'http://crm/7', body: {id: 7}}}", "calls: {crm: []}", "calls of crm"},
      {"printed: []", "printed: [1]", "printed"},
      {"logged: handled 7", "logged: handled 8", "does not have \"handled 8\""},
      {"not_logged: price", "not_logged: [price, '7']", "the log has \"7\""},
      {"", "error: Timeout", "no run failed"},
  };
  for (const auto& [holds, fails, complaint] : cases) {
    EXPECT_EQ(relay("{result: {tier: 2}}", holds), "") << holds;
    EXPECT_THAT(relay("{result: {tier: 2}}", fails), HasSubstr(complaint)) << fails;
  }
}

TEST(FileTests, AFailureFailsTheTestUnlessItIsExpected) {
  const std::string mock = "{error: {type: HTTP Error, message: no such customer}}";
  EXPECT_THAT(relay(mock, ""), HasSubstr("input 1 failed at crm: HTTP Error: no such customer"));
  EXPECT_EQ(relay(mock, "error: {type: HTTP Error, step: crm, message: such}, deliveries: 3, left: {dead: {}}"), "");
  EXPECT_THAT(relay(mock, "error: {message: other}"), HasSubstr("+ {\"message\": \"no such customer\"}"));
  EXPECT_THAT(relay("{}", "outcome: succeeded", ", also_run: refuse"), HasSubstr("a message in `refuse` failed"));
}

TEST(FileTests, AMockedErrorHasAStatus) {
  EXPECT_EQ(verdict_on("pipeline: lookup, input: {body: {}}, mocks: {find: {error: {type: HTTP Error, status: 404}}},"
                       "expect: {logged: [it said 404]}"),
            "");
}

TEST(FileTests, MocksAreTakenInTurnByRetriesAndRedeliveries) {
  EXPECT_EQ(relay("[{error: Timeout}, {error: Failed}, {}]", "deliveries: 2, calls: {crm: [{}, {}, {}]}"), "");
  EXPECT_EQ(relay("{drop: true}", "outcome: dropped, sent: {out: []}"), "");
  EXPECT_EQ(relay("{error: Service Unavailable}", "outcome: failed, left: {dead: {}}"), "");
}

TEST(FileTests, AMockDoesNotHideAWrongTemplate) {
  EXPECT_THAT(verdict_on("pipeline: relay, input: {body: {}}, mocks: {crm: {}}"), HasSubstr("Script Error"));
}

TEST(FileTests, EachInputHasItsOwnOutcome) {
  EXPECT_EQ(verdict_on("pipeline: relay, input: [{body: {id: 1}}, {body: {skip: true}}, not JSON], mocks: {crm: {}}, "
                       "expect: {outcome: [succeeded, dropped, failed], deliveries: [1, 1, 3], error: Decode Error}"),
            "");
}

TEST(FileTests, TimeIsVirtual) {
  EXPECT_EQ(relay("{}", "printed: [{id: 7, price: 1.5}]", ", also_run: show"), "");
  EXPECT_EQ(relay("{}", "printed: []", ", also_run: show, run_for: 899s"), "");
  EXPECT_EQ(verdict_on("pipeline: tick, expect: {printed: [{}]}"), "");
  EXPECT_EQ(verdict_on("pipeline: tick, run_for: 150s, expect: {printed: [{}, {}, {}], outcome: succeeded}"), "");
}

TEST(FileTests, WhatWouldNeverEndIsEnded) {
  EXPECT_EQ(verdict_on("pipeline: twice, input: {}, mocks: {after: {error: Failed}}, "
                       "expect: {outcome: failed, deliveries: 10, sent: {ordered: {group_id: g}}}"),
            "");
  EXPECT_EQ(verdict_on("pipeline: hang, input: {}, expect: {error: Script Timeout, deliveries: 1}"), "");
  EXPECT_THAT(verdict_on("pipeline: circle, input: {}"), HasSubstr("still busy after 1d"));
}

TEST(FileTests, AQueueThatAMessageChoosesExistsIfTheTestNamesIt) {
  EXPECT_EQ(verdict_on("pipeline: route, input: {body: {to: tenant-1}}, expect: {sent: {tenant-1: {}}}"), "");
  EXPECT_EQ(verdict_on("pipeline: route, input: {body: {to: tenant-2}}, expect: {error: Queue Not Found}"), "");
}

TEST(FileTests, RequestsCarryTheTokenUnlessTheyBringTheirOwn) {
  const std::string inputs = "pipeline: api, input: [{path: /items/5, body: {a: 1}}, {headers: {authorization: none}}]";
  EXPECT_EQ(verdict_on(inputs + ", expect: {reply: [{status: 201, headers: {x-id: 5}, body: {a: 1}}, 401]}"), "");
  EXPECT_THAT(verdict_on(inputs), HasSubstr("input 2 was refused with 401"));
  EXPECT_THAT(verdict_on(inputs + ", expect: {reply: 201}"), HasSubstr("401"));
}

TEST(FileTests, AWrongTestNamesTheCause) {
  for (const auto& [settings, cause] : std::vector<std::pair<std::string, std::string>>{
           {"input: {}", "needs a `pipeline`"},
           {"pipeline: rely, input: {}", "did you mean `relay`"},
           {"pipeline: relay", "needs an `input`"},
           {"pipeline: tick, input: {}", "takes no `input`"},
           {"pipeline: relay, input: {id: 1}", "has no setting `id`"},
           {"pipeline: relay, input: {path: /a}", "takes no `path`"},
           {"pipeline: relay, input: {}, mocks: {crn: {}}", "did you mean `crm`"},
           {"pipeline: relay, input: {}, mocks: {crm: []}", "empty list"},
           {"pipeline: relay, input: {}, mocks: {crm: {result: 1, error: Failed}}", "one of `result`"},
           {"pipeline: relay, input: {}, expect: {calls: {after: []}}", "no step that this test runs"},
           {"pipeline: relay, input: {}, expect: {reply: 200}", "only an `http` trigger"},
           {"pipeline: relay, input: {body: ''}", "cannot be set up"},
       }) {
    EXPECT_THAT(verdict_on(settings), HasSubstr(cause)) << settings;
  }
}

TEST(FileTests, AMisspeltQueueCannotPassForAnEmptyOne) {
  const engine::Loaded loaded = engine::load(R"(
queues: {orders: {}}
pipelines: {p: {trigger: {schedule: 1s}, steps: [{sqs_send: orders}]}}
tests: {it: {expect: {sent: {ordres: []}}}})",
                                             {nodes::all()});
  ASSERT_TRUE(loaded.problems.has_errors());
  EXPECT_THAT(loaded.problems.all().begin()->text, HasSubstr("did you mean `orders`"));
}

TEST(Difference, KeepsEveryDigitAndShowsOnlyWhatIsNear) {
  EXPECT_EQ(difference(Value::from_json(R"({"a":1e2,"b":[1.0]})"), Value::from_json(R"({ "b":[1], "a":100})")), "");
  EXPECT_NE(difference(Value::from_json("9007199254740993"), Value::from_json("9007199254740992")), "");
  std::vector<Value> numbers;
  numbers.reserve(100);
  for (int number = 0; number < 100; ++number) numbers.push_back(Value::from_json(std::to_string(number)));
  const Value all = Value::array(numbers);
  numbers.erase(numbers.begin() + 50);
  EXPECT_EQ(difference(all, Value::array(numbers)),
            "  ...\n    47,\n    48,\n    49,\n-   50,\n    51,\n    52,\n    53,\n  ...");
}

}  // namespace
}  // namespace millrace::admin
