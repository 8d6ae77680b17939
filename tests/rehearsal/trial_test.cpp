#include "admin/rehearsal/trial.hpp"

#include <gmock/gmock.h>

#include "admin/rehearsal/virtual_host.hpp"
#include "base/log.hpp"
#include "base/task_group.hpp"
#include "engine/file/load.hpp"
#include "engine/provisioning.hpp"
#include "nodes/all.hpp"

namespace millrace::admin {
namespace {

using testing::HasSubstr;

/// The member at the end of `names`, as text.
std::string text_at(Value value, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) value = value.member(name).value_or(Value::string("(missing)"));
  return std::string(value.bytes());
}

class Trial : public testing::Test {
 protected:
  Trial() {
    world.service = [this](const net::Origin& /*origin*/, const net::HttpRequest& /*request*/) { return answer(); };
  }

  void try_out(const std::string& trigger, const std::string& step_list) {
    const std::string text =
        "queues: {in: {delay: 15m}, out: {}}\npipelines: {p: {trigger: {" + trigger + "}, steps: [" + step_list + "]}}";
    const engine::Loaded loaded =
        engine::load(text, {nodes::all(), [](const std::string& /*name*/) { return "hunter2"; }});
    ASSERT_TRUE(loaded.definition) << loaded.problems.all().begin()->text;
    block_on(world.loop, engine::provision_embedded(*loaded.definition, world.host().embedded_broker));
    block_on(world.loop, world.broker.send_message("in", {.body = "real", .delay_seconds = 0}));
    trial = Value::from_json(block_on(world.loop, run_trial(world.host(), loaded.definition, request)));
    steps = trial.member("steps")->elements();
  }

  Task<net::HttpResponse> answer() {
    ++calls;
    co_await Sleep(world.loop, service_delay);
    co_return net::HttpResponse{.body = R"({"rate":3})"};
  }

  log::Capture quiet{[](log::Level /*level*/, std::string_view /*line*/) {}};
  VirtualHost world;
  TrialRequest request{.pipeline = "p", .body = R"({"id":9007199254740993})", .attributes = {{"kind", "order"}}};
  int calls = 0;
  Duration service_delay = 40ms;
  Value trial;
  std::vector<Value> steps;
};

const std::string enrichment = R"(
  {http: {url: "http://crm/{{ attributes.kind }}", headers: {Authorization: "Bearer ${TOKEN}"}}, into: crm},
  {set: {rate: vars.crm.rate, pipeline: meta.pipeline, count: meta.approximateReceiveCount}},
  {sqs_send: out}, print, sqs_delete)";

TEST_F(Trial, ShowsSideEffectsWithoutPerformingThem) {
  request.results["1"] = R"({"rate":2})";
  try_out("sqs: in", enrichment);
  ASSERT_EQ(steps.size(), 5);
  EXPECT_EQ(text_at(trial, {"outcome"}), "next");
  EXPECT_EQ(text_at(steps[0], {"performed"}), "false");
  EXPECT_EQ(text_at(steps[0], {"settings"}),
            R"({"url":"http://crm/order","headers":{"Authorization":"Bearer ${TOKEN}"}})");
  EXPECT_EQ(text_at(steps[0], {"arguments"}), R"([{"expression":"attributes.kind","value":"\"order\""}])");
  EXPECT_EQ(text_at(steps[1], {"input", "body"}), request.body);
  EXPECT_EQ(text_at(steps[1], {"output", "body"}), R"({"id":9007199254740993,"rate":2,"pipeline":"p","count":1})");
  EXPECT_EQ(calls + world.printed.size() + world.messages_on("out").size(), 0);
}

TEST_F(Trial, PerformsThemWhenAskedAndStillLeavesTheTriggersQueueAlone) {
  request.perform = true;
  try_out("sqs: in", enrichment);
  ASSERT_EQ(steps.size(), 5);
  EXPECT_EQ(text_at(steps[0], {"milliseconds"}), "40");
  EXPECT_THAT(world.messages_on("out").at(0).body, HasSubstr(R"("rate":3)"));
  EXPECT_EQ(world.messages_on("in").at(0).system.receive_count.value_or(0), 0);
}

TEST_F(Trial, ShowsEachAttemptAndTheHandler) {
  try_out("http: {path: /a, token: t}",
          "{function: 'throw new Error(`no`)', retry_on_fail: 1, on_error: [{respond: 409}, fail]}");
  ASSERT_EQ(steps.size(), 4);
  EXPECT_THAT(text_at(steps[1], {"error", "message"}), HasSubstr("no"));
  EXPECT_EQ(text_at(steps[2], {"number"}), "1.1");
  EXPECT_EQ(text_at(trial, {"error", "step"}), "fail#1.2");
}

TEST_F(Trial, TheTriggerDecodesTheSampleAndDoesNotWaitForItsBatch) {
  request.body = "a;b\n1;2\n3;4\n";
  const Time start = world.loop.now();
  try_out("sqs: {queue: in, encoding: csv, batch: {wait: 5m}}", "print");
  EXPECT_EQ(text_at(steps.at(0), {"input", "body"}), R"([{"a":"1","b":"2"},{"a":"3","b":"4"}])");
  EXPECT_LT(world.loop.now() - start, 1s);
}

TEST_F(Trial, ASampleThatTheTriggerRefusesFailsBeforeAnyStep) {
  for (const auto& [body, type] : {std::pair{"[1]", "Decode Error"}, {"\x01", "Invalid Message"}}) {
    request.body = body;
    try_out("sqs: in", "print");
    EXPECT_EQ(text_at(trial, {"error", "type"}), type);
    EXPECT_TRUE(steps.empty());
  }
}

TEST_F(Trial, IsBoundedInRecordsStepsAndTime) {
  request.body.clear();
  for (int line = 0; line < 5000; ++line) request.body += "x\n";
  try_out("sqs: {queue: in, encoding: string_line}", "print");
  EXPECT_EQ(steps.size(), 100);
  EXPECT_EQ(text_at(trial, {"truncated"}), "true");

  try_out("schedule: 1h", "{for_each: {in: Array(600).fill(0), steps: [print]}}");
  EXPECT_EQ(steps.size(), 500);

  request.perform = true;
  service_delay = 1h;
  try_out("schedule: 1h", "{http: 'http://crm/', timeout: 2h}");
  EXPECT_THAT(text_at(trial, {"error", "message"}), HasSubstr("may take 1m"));
}

TEST_F(Trial, RefusesAnUnknownPipeline) {
  request.pipeline = "other";
  EXPECT_THROW(try_out("sqs: in", "print"), Error);
}

}  // namespace
}  // namespace millrace::admin
