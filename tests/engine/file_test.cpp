#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/random.hpp"
#include "base/text.hpp"
#include "engine/file/load.hpp"
#include "nodes/all.hpp"

namespace millrace::engine {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

Loaded load_text(std::string_view text, bool local = false) {
  const Environment environment = [](const std::string& name) {
    return name == "SET" ? std::optional<std::string>("a: {{ b }}") : std::nullopt;
  };
  return load(text, {.types = nodes::all(), .environment = environment, .local = local});
}

std::vector<std::string> problems_in(std::string_view text) {
  const Loaded loaded = load_text(text);
  std::vector<std::string> lines;
  for (const Problem& problem : loaded.problems.all()) lines.push_back(problem.describe("f"));
  return lines;
}

/// The step is on line 6, and starts in column 9.
std::string with_step(const std::string& step, const std::string& trigger = "sqs: orders") {
  return "queues: {orders: {}, ordered: {fifo: true}}\npipelines:\n  p:\n    trigger: {" + trigger +
         "}\n    steps:\n      - " + step + "\n";
}

struct Mistake {
  std::string file;
  std::string place;
  std::string words;
};

void expect_each_reported_once(const std::vector<Mistake>& mistakes) {
  for (const auto& [file, place, words] : mistakes) {
    EXPECT_THAT(problems_in(file), ElementsAre(testing::AllOf(StartsWith("f:" + place), HasSubstr(words)))) << file;
    EXPECT_EQ(load_text(file).definition, nullptr) << file;
  }
}

TEST(File, ReportsEveryProblemInOrder) {
  EXPECT_THAT(problems_in(R"(queues:
  orders: {retension: 4d, delay: 16m}
pipelines:
  p:
    trigger:
      sqs: {queue: order}
    steps:
      - filtr: body.total > 0
      - function: |
          const a = 1;
          if (a > ) return;
)"),
              ElementsAre("f:2:12: `orders` has no setting `retension`; did you mean `retention`?",
                          "f:2:34: `delay` must be a duration from 0s to 15m",
                          StartsWith("f:6:20: `queues` has no `order`; did you mean `orders`?"),
                          "f:8:9: there is no step `filtr`; did you mean `filter`?",
                          StartsWith("f:11:11: `function` is not valid JavaScript")));
}

TEST(File, ExplainsYamlsOwnTraps) {
  expect_each_reported_once({
      {"queues:\n\torders: {}", "2:", "spaces, not tabs"},
      {"queues: {a: {}, a: {}}", "1:17", "keep one of the two"},
      {"queues: {}\n---\nqueues: {}", "3:1", "second YAML document"},
      {"queues: {caf\xE9: {}}", "1:1", "save it as UTF-8"},
      {with_step("log: {{ body.id }}"), "6:14", "must be in quotes"},
      {with_step("filter: !body.done"), "6:", "quotes"},
      {"queues:\n\u00A0\u00A0orders: {}", "2:1", "no-break spaces"},
      {"```yaml\nqueues: {}\n```", "1:1", "Markdown"},
      {"queues:\r  a:\r    fifo: true\r", "1:", "line ends"},
      {"- a\n- b", "1:1", "must be a map"},
  });
}

TEST(File, ChecksQueues) {
  expect_each_reported_once({
      {"queues: {a: {visibility_timeout: 13h}}", "1:34", "from 0s to 12h"},
      {"queues: {a: {retention: 59}}", "1:25", "to 14d"},
      {"queues: {a: {delay: 1500ms}}", "1:21", "whole number of seconds"},
      {"queues: {a: {fifo: maybe}}", "1:20", "true or false"},
      {"queues: {a b: {}}", "1:10", "letters, digits"},
      {"queues: {a: {dead_letter: b}}", "1:27", "has no `b`"},
      {"queues: {a: {dead_letter: a}}", "1:27", "come back"},
      {"queues: {a: {dead_letter: b}, b: {fifo: true}}", "1:27", "of one type"},
      {"queues: {a: {content_dedup: true}}", "1:29", "for FIFO queues"},
      {"queues: {a: {}, b: {name: a}}", "1:27", "its own `name`"},
      {"queues: {a: {url: 'https://sqs.eu-west-1.amazonaws.com/123456789012/a', delay: 1s}}", "1:73", "never altered"},
      {"queues: {a: {connection: prod}}", "1:26", "has no `prod`"},
  });
}

TEST(File, ChecksSteps) {
  expect_each_reported_once({
      {with_step("sqs_send: {queue: ordered, group_id: g, delay: 5s}"), "6:56", "no delay"},
      {with_step("sqs_send: ordered", "http: /a"), "6:9", "needs a group"},
      {with_step("sqs_send: {queue: orders, dedup_id: a}"), "6:45", "for FIFO queues"},
      {with_step("sqs_send: {}"), "6:9", "needs `queue`"},
      {with_step("sqs_list: {max_items: 10001}"), "6:31", "from 1 to 10000"},
      {with_step("sqs_delete", "schedule: 1m"), "6:9", "no receipt handle"},
      {with_step("respond: 200"), "6:9", "answers an `http` trigger"},
      {with_step("{print: {}, into: a}"), "6:27", "gives no result"},
      {with_step("{print: {}, log: a}"), "6:21", "its own `- `"},
      {with_step("{http: 'http://a/', method: POST}"), "6:29", "indent it under `http`"},
      {with_step("{print: {}, on_error: ignore}"), "6:31", "fail, continue, drop"},
      {with_step("set: {status: paid}"), "6:23", "\"'paid'\""},
      {with_step("filter: '{{ body.total > 0 }}'"), "6:17", "leave out the `{{ }}`"},
      {with_step("log: 'a {{ body.id'"), "6:14", "}}"},
      {with_step("function: {file: missing.js}"), "6:26", "missing.js"},
      {with_step("switch: [{steps: [print]}, {steps: [print]}]"), "6:36", "never reached"},
      {with_step("fail: {only: 1}"), "6:22", "`batch`"},
      {with_step("use: a") + "operations: {a: {params: [x], steps: [print]}}", "6:9", "needs `x`"},
      {with_step("use: a") + "operations: {a: {steps: [{use: a}]}}", "7:32", "uses itself"},
      {with_step("print", "sqs: {queue: orders, delimiter: ';'}"), "4:47", "encoding: csv"},
      {with_step("print", "sqs: {queue: '{{ body.queue }}'}"), "4:28", "`queue`"},
  });
}

TEST(File, TakesSettingsAsPeopleTypeThem) {
  const Loaded loaded = load_text(
      "\xEF\xBB\xBF# title\r\nqueues:\r\n  a: &usual {fifo: Yes, retention: 2 days}\r\n"
      "  b:\r\n    <<: *usual\r\n    visibility_timeout: 90\r\n  c:\r\n");
  ASSERT_NE(loaded.definition, nullptr);
  const QueueDefinition& merged = *loaded.definition->find_queue("b");
  EXPECT_EQ(merged.name, "b.fifo");
  EXPECT_EQ(merged.retention, 48h);
  EXPECT_EQ(merged.visibility_timeout, 90s);
  EXPECT_EQ(loaded.definition->find_queue("c")->visibility_timeout, 30s);
}

TEST(File, AVariableIsOnlyEverText) {
  const Loaded loaded = load_text("queues: {a: {tags: {x: '${SET}', y: '${UNSET:-b}', z: '$${SET}'}}}");
  ASSERT_NE(loaded.definition, nullptr);
  EXPECT_THAT(loaded.definition->queues[0].tags,
              ElementsAre(testing::Pair("x", "a: {{ b }}"), testing::Pair("y", "b"), testing::Pair("z", "${SET}")));
  EXPECT_THAT(load_text(with_step("log: ${SET}")).definition->pipelines[0].steps[0]->arguments, IsEmpty());
  EXPECT_THAT(problems_in(with_step("function: return `${UNSET}`")), IsEmpty());
  EXPECT_THAT(problems_in(with_step("log: ${UNSET}")), ElementsAre(HasSubstr("UNSET is not set")));
}

TEST(File, AProblemNeverQuotesASecret) {
  EXPECT_THAT(problems_in("connections: {default: {access_key_id: a, secret_access_key: [hunter2]}}"),
              ElementsAre(Not(HasSubstr("hunter2"))));
}

TEST(File, QueuesLiveOnTheBrokerUnlessTheFileSaysOtherwise) {
  const std::string queues = "queues: {own: {}, theirs: {url: 'https://sqs.eu-west-1.amazonaws.com/123456789012/b'}}\n";
  const std::string connection = "connections: {default: {region: eu-west-1}}";
  const auto embedded = [](const Loaded& loaded) {
    std::vector<bool> each;
    for (const Placement& placement : loaded.definition->placements()) each.push_back(placement.is_embedded());
    return each;
  };
  EXPECT_THAT(embedded(load_text(queues)), ElementsAre(true, false));
  EXPECT_THAT(embedded(load_text(queues + connection)), ElementsAre(false, false));
  EXPECT_THAT(embedded(load_text(queues + connection, true)), ElementsAre(true, true));
}

TEST(File, ALocalRunNeedsNoneOfAConnectionsVariables) {
  const std::string file = "connections: {default: {role_arn: '${ROLE}', external_id: '${ID}'}}\nqueues: {a: {}}";
  EXPECT_EQ(load_text(file).definition, nullptr);
  EXPECT_NE(load_text(file, true).definition, nullptr);
}

TEST(File, RefusesWhatWouldGrowWithoutBound) {
  std::string aliases = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  std::string operations = with_step("use: o30") + "operations:\n  o0: {steps: [print]}\n";
  for (int level = 1; level <= 30; ++level) {
    const std::string inner = std::to_string(level - 1);
    aliases += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]\n", level, inner);
    operations += fmt::format("  o{0}: {{steps: [{{use: o{1}}}, {{use: o{1}}}]}}\n", level, inner);
  }
  EXPECT_THAT(problems_in(aliases), ElementsAre(HasSubstr("with its aliases written out")));
  EXPECT_THAT(problems_in(operations), testing::Contains(HasSubstr("with its operations written out")));
  EXPECT_THAT(problems_in(std::string(100'000, '[')), ElementsAre(HasSubstr("deep")));
}

TEST(File, SurvivesSeededDamage) {
  const std::string whole = with_step("for_each: {in: body.a, steps: [{use: a, with: {x: '{{ item }}'}}]}") +
                            "      - {switch: [{when: 'true', steps: [print]}], on_error: [{sqs_send: orders}]}\n"
                            "operations: {a: {params: {x: 1}, steps: [{http: {url: 'http://a/${UNSET:-b}'}}]}}\n";
  ASSERT_THAT(problems_in(whole), IsEmpty());
  Random random(7);
  const auto below = [&](std::size_t limit) { return static_cast<std::size_t>(random.fraction() * double(limit)); };
  constexpr std::string_view letters = "{}[]:,-'\"&*!|\n #$a1";
  for (int round = 0; round < 400; ++round) {
    std::string damaged = whole;
    damaged.replace(below(whole.size()), below(12), below(2), letters[below(letters.size())]);
    const Loaded loaded = load_text(damaged);
    ASSERT_NE(loaded.definition != nullptr, loaded.problems.has_errors()) << damaged;
    for (const Problem& problem : loaded.problems.all()) {
      ASSERT_LE(problem.at.line, split(damaged, '\n').size()) << damaged;
    }
  }
}

TEST(File, SaysWhereAStepsOwnSettingsGo) {
  expect_each_reported_once({{with_step("http: {url: 'http://crm/', timeout: 5s}"), "6:36", "beside `http`"}});
  EXPECT_THAT(problems_in(with_step("set: {id: 1, timeout: 2}")), IsEmpty());
}

TEST(File, RefusesToDeleteAWholeBatchForEachItem) {
  expect_each_reported_once({{with_step("for_each: {in: body, steps: [sqs_delete]}", "sqs: {queue: orders, batch: 10}"),
                              "6:", "meta.messages[index].receiptHandle"}});
}

TEST(File, WarnsOfSettingsThatWereMeantToComeFromTheMessage) {
  EXPECT_THAT(problems_in(with_step("sqs_send: {queue: ordered, group_id: body.customer}")),
              ElementsAre(HasSubstr(
                  R"(warning: `body.customer` is taken as text; for its value write "{{ body.customer }}")")));
  EXPECT_THAT(problems_in(with_step("sqs_send: {queue: ordered, group_id: g, dedup_id: order}")),
              ElementsAre(HasSubstr("warning: with a `dedup_id` that never changes")));
}

TEST(File, RefusesAnErrorHandlerWithNoSteps) {
  expect_each_reported_once({{with_step("{print: {}, on_error: []}"), "6:31", "write `drop`"}});
}

TEST(File, RefusesAHeaderThatCouldNeverBeSent) {
  expect_each_reported_once({{with_step("http: {url: 'http://crm/', headers: {a b: c}}"), "6:46", "header"},
                             {with_step("respond: {headers: {a b: c}}", "http: /a"), "6:29", "header"}});
}

TEST(File, WarnsOfWhatRunsButDoesNotDoWhatWasMeant) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {with_step("filter: body.stage === '${STAGE}'"), "`${STAGE}` is taken as text"},
      {with_step("function: body.stage = '${STAGE:-dev}'"), "`params`"},
      {with_step(R"(log: "{{ body.stage === '${STAGE}' }}")"), "`params`"},
      {with_step("function: 'function handler(order) { throw 1; }'"), "`return handler(body);`"},
      {with_step(R"(function: "// Taxes.\nconst main = (order) => order;")"), "`main` is never called"},
      {with_step("function: (order) => order.id"), "never called"},
      {with_step("set: {attributes.kind: 1}"), R"('["attributes"].kind')"},
      {with_step("print", "http: '/orders/:id'"), "{id}"},
      {with_step("print") + "connections: {aws: {region: eu-west-1}}", "nothing uses `aws`"},
  };
  for (const auto& [file, words] : cases) {
    EXPECT_THAT(problems_in(file), ElementsAre(testing::AllOf(HasSubstr("warning: "), HasSubstr(words)))) << file;
  }
}

TEST(File, DoesNotWarnOfWhatOnlyLooksLikeAMistake) {
  for (const std::string& file : {
           with_step(R"(function: "function tax(order) { order.tax = 1; }\ntax(body);")"),
           with_step(R"(function: "const spare = () => 1;\nreturn body;")"),
           with_step("function: const seen = body.items.map(item => item.seen = true)"),
           with_step("function: (() => body.a = 1)()"),
           with_step(R"(set: {'["attributes"].kind': 1})"),
           with_step("sqs_send: {queue: other, connection: aws}") + "connections: {aws: {region: eu-west-1}}",
           with_step("http: '{{ body.url }}'"),
           with_step("http: '{{ body.scheme }}://{{ body.host }}/'"),
       }) {
    EXPECT_THAT(problems_in(file), IsEmpty()) << file;
  }
}

TEST(File, RefusesWhatWouldFailForEveryMessage) {
  expect_each_reported_once({
      {with_step("http: '{{ body.base }}/orders'"), "6:15", "percent-encoded"},
      {with_step("sqs_send: {queue: orders, attributes: {order id: 1}}"), "6:48", "no attribute named `order id`"},
      {with_step("set: {stage: '${STAGE}'}"), "6:22", "`params`"},
      {with_step("set: {most: Math.max(body.a, 2)}"), "6:21", "ends a value at a comma"},
      {with_step("print: body.id"), "6:16", "takes no settings"},
      {with_step("parallel: [print]"), "6:20", "each entry of `parallel` is itself a list"},
  });
}

}  // namespace
}  // namespace millrace::engine
