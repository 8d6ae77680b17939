#include <gmock/gmock.h>

#include "base/task_group.hpp"
#include "broker/broker.hpp"
#include "broker/http/face.hpp"
#include "sqs/limits.hpp"
#include "sqs/remote_client.hpp"
#include "support/failure.hpp"

namespace millrace::broker {
namespace {

using test::failure_of;

enum class Route { in_process, over_http };

/// Both implementations of sqs::Api must be indistinguishable.
class EitherApi : public testing::TestWithParam<Route> {
 protected:
  template <class T>
  T run(Task<T> task) {
    return block_on(loop, std::move(task));
  }
  std::vector<sqs::ReceivedMessage> receive(const std::string& queue_url, int wait_seconds = 0) {
    return run(api.receive({.queue_url = queue_url,
                            .max_messages = 10,
                            .wait_seconds = wait_seconds,
                            .attribute_names = {"All"},
                            .system_attribute_names = {"All"}}));
  }

  net::IoLoop loop;
  Broker broker{loop, {}};
  HttpFace face{loop, broker, {.access_keys = {{"id", "secret"}}}};
  net::HttpClient http{loop};
  sqs::RemoteClient remote{
      loop,
      http,
      {.region = "us-east-1", .access_key_id = "id", .secret_access_key = "secret", .endpoint = face.url()},
      [](const std::string& name) {
        return name == "AWS_EC2_METADATA_DISABLED" ? std::optional<std::string>("true") : std::nullopt;
      }};
  sqs::Api& api = GetParam() == Route::in_process ? static_cast<sqs::Api&>(broker) : remote;
  std::string url = run(api.create_queue({.name = "q", .tags = {{"team", "a"}}}));
};

INSTANTIATE_TEST_SUITE_P(Routes, EitherApi, testing::Values(Route::in_process, Route::over_http),
                         [](const auto& route) { return route.index == 0 ? "InProcess" : "OverHttp"; });

TEST_P(EitherApi, ManagesQueues) {
  EXPECT_EQ(url, face.url() + "/000000000000/q");
  EXPECT_EQ(run(api.get_queue_url("q")), url);
  const std::string second = run(api.create_queue({.name = "r"}));
  const sqs::QueuePage page = run(api.list_queues({.max_results = 1}));
  EXPECT_THAT(page.queue_urls, testing::ElementsAre(url));
  EXPECT_THAT(run(api.list_queues({.max_results = 1, .next_token = page.next_token})).queue_urls,
              testing::ElementsAre(second));

  run(api.set_queue_attributes(url, {{"DelaySeconds", "7"}}));
  EXPECT_EQ(run(api.get_queue_attributes(url, {"DelaySeconds"})), (sqs::StringMap{{"DelaySeconds", "7"}}));
  run(api.tag_queue(url, {{"stage", ""}}));
  run(api.untag_queue(url, {"team"}));
  EXPECT_EQ(run(api.list_queue_tags(url)), (sqs::StringMap{{"stage", ""}}));
}

TEST_P(EitherApi, KeepsEveryByteOfAMessage) {
  const std::string fifo = run(api.create_queue({.name = "f.fifo", .attributes = {{"FifoQueue", "true"}}}));
  const std::vector<sqs::OutgoingMessage> batch{{
      .body = "😀 \"quoted\"\r\n",
      .attributes = {{"n", {"Number.long", "42"}}, {"b", {"Binary", std::string("\0\xff\x80", 3)}}},
      .system_attributes = {{"AWSTraceHeader", {"String", "Root=1-5759e988-bd862e3fe1be46a994272793"}}},
      .group_id = "g",
      .dedup_id = "d",
  }};
  const sqs::SendReceipt receipt = run(api.send(fifo, batch)).at(0).receipt;
  const sqs::ReceivedMessage message = receive(fifo).at(0);
  EXPECT_EQ(message.message_id, receipt.message_id);
  EXPECT_EQ(message.body, batch[0].body);
  EXPECT_EQ(message.attributes, batch[0].attributes);
  EXPECT_EQ(message.md5_of_attributes, receipt.md5_of_attributes);
  EXPECT_EQ(message.system.sequence_number, receipt.sequence_number);
  EXPECT_EQ(message.system.trace_header, batch[0].system_attributes.at("AWSTraceHeader").value);
  EXPECT_EQ(message.system.group_id + message.system.dedup_id, "gd");
  EXPECT_EQ(message.system.receive_count, 1);
  EXPECT_LE(message.system.sent_at.value(), message.system.first_received_at.value());
}

TEST_P(EitherApi, CarriesTheLargestBodyHoweverItIsEscaped) {
  const std::vector<sqs::OutgoingMessage> batch{{.body = std::string(sqs::max_message_bytes, '"')}};
  ASSERT_FALSE(run(api.send(url, batch)).at(0).failure);
  EXPECT_TRUE(receive(url).at(0).body == batch[0].body);
}

TEST_P(EitherApi, EntriesFailOneByOne) {
  const std::vector<sqs::OutgoingMessage> batch{{.body = "a"}, {.body = "\x01"}, {.body = "c"}};
  const std::vector<sqs::SendOutcome> sent = run(api.send(url, batch));
  EXPECT_FALSE(sent[0].failure || sent[2].failure);
  EXPECT_EQ(sent[1].failure.value().error.type, ErrorType::invalid_message);

  const std::vector<sqs::ReceivedMessage> held = receive(url);
  const std::vector<std::string> handles{"garbage", held.at(0).receipt_handle};
  const sqs::EntryOutcomes deleted = run(api.delete_messages(url, handles));
  EXPECT_EQ(deleted[0].value().error.type, ErrorType::invalid_receipt_handle);
  EXPECT_FALSE(deleted[1]);

  const std::vector<sqs::VisibilityChange> changes{{held.at(1).receipt_handle, 0}, {held[0].receipt_handle, 0}};
  const sqs::EntryOutcomes changed = run(api.change_visibility(url, changes));
  EXPECT_FALSE(changed[0]);
  EXPECT_TRUE(changed[1].value().sender_fault);
  EXPECT_EQ(receive(url).at(0).body, "c");
  run(api.purge_queue(url));
  EXPECT_EQ(broker.summaries().at(0).depth.total(), 0U);
}

TEST_P(EitherApi, AFailedCallHasItsTypeAndCode) {
  const Error missing = failure_of([&] { receive(url + "-not"); });
  EXPECT_EQ(missing.type, ErrorType::queue_not_found);
  EXPECT_EQ(missing.aws_code, "AWS.SimpleQueueService.NonExistentQueue");
  EXPECT_EQ(failure_of([&] { run(api.create_queue({"q", {{"DelaySeconds", "1"}}})); }).type, ErrorType::queue_conflict);
}

TEST_P(EitherApi, ACancelledPollTakesNothing) {
  const auto polls = [&] { return broker.summaries().at(0).waiting_polls; };
  {
    const sqs::ReceiveRequest request{.queue_url = url, .wait_seconds = 20};
    Task<std::vector<sqs::ReceivedMessage>> poll = api.receive(request);
    poll.start();
    loop.run_until([&] { return polls() == 1; });
  }
  loop.run_until([&] { return polls() == 0; });
  const std::vector<sqs::OutgoingMessage> batch{{.body = "a"}};
  run(api.send(url, batch));
  EXPECT_EQ(receive(url).at(0).system.receive_count, 1);
}

TEST_P(EitherApi, DrainingAnswersAnOpenPoll) {
  const Time start = loop.now();
  const sqs::ReceiveRequest request{.queue_url = url, .wait_seconds = 20};
  Task<std::vector<sqs::ReceivedMessage>> poll = api.receive(request);
  poll.start();
  loop.run_until([&] { return broker.summaries().at(0).waiting_polls == 1; });
  run(face.drain());
  loop.run_until([&] { return poll.done(); });
  EXPECT_TRUE(poll.await_resume().empty());
  EXPECT_LT(loop.now() - start, 20s) << "it ran out by itself";
}

TEST(HttpFaceOptions, AnAddressBeyondLoopbackNeedsAChoice) {
  const net::Address everywhere{"0.0.0.0", 0};
  EXPECT_THAT(failure_of([&] { check({.address = everywhere}); }).solution, testing::HasSubstr("--no-auth"));
  EXPECT_NO_THROW(check({.address = everywhere, .no_auth = true}));
  EXPECT_NO_THROW(check({.address = everywhere, .access_keys = {{"id", "secret"}}}));
  EXPECT_THROW(check({.access_keys = {{"id", "secret"}}, .no_auth = true}), Error);
}

}  // namespace
}  // namespace millrace::broker
