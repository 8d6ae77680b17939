#include "sqs/remote_client.hpp"

#include <deque>

#include <fmt/core.h>

#include "aws/fixture.hpp"
#include "base/digest.hpp"
#include "base/log.hpp"
#include "base/value.hpp"
#include "base/virtual_loop.hpp"
#include "sqs/queue_address.hpp"

namespace millrace::sqs {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* orders_url = "https://sqs.eu-west-1.amazonaws.com/123456789012/orders";

net::HttpResponse json_refusal(int status, std::string_view type, std::string_view message = "No.") {
  return {status, {}, fmt::format(R"({{"__type":"com.amazonaws.sqs#{}","message":"{}"}})", type, message)};
}

class RemoteClientTest : public testing::Test {
 protected:
  RemoteClientTest() {
    transport.answer = [this](const net::HttpRequest&) {
      Result<net::HttpResponse> next = script.front();
      if (script.size() > 1) script.pop_front();
      return next.value();
    };
  }

  RemoteClient connect(aws::ConnectionSettings settings = {}) {
    return {loop, transport, std::move(settings), test::environment_of(variables)};
  }

  void answer(std::string body) { script = {net::HttpResponse{.body = std::move(body)}}; }

  template <class T>
  T run(Task<T> task) {
    return block_on(loop, std::move(task));
  }

  template <class T>
  Error failure(Task<T> task) {
    return test::failure_of([&] { run(std::move(task)); });
  }

  /// `HOST REGION`, of a call about `queue_url`.
  std::string route(RemoteClient& through, const std::string& queue_url) {
    run(through.purge_queue(queue_url));
    const std::string credential = test::credential_of(transport.sent.back().request);
    return transport.sent.back().origin.host + " " + credential.substr(12, credential.find("/sqs/") - 12);
  }

  VirtualLoop loop;
  test::FakeTransport transport{loop};
  /// The last is repeated.
  std::deque<Result<net::HttpResponse>> script{net::HttpResponse{}};
  test::Variables variables{{"AWS_ACCESS_KEY_ID", "id"}, {"AWS_SECRET_ACCESS_KEY", "secret"}};
  RemoteClient client = connect();
  log::Capture quiet{[](log::Level, std::string_view) {}};
};

TEST(QueueAddress, IsReadFromANameAUrlOrAnArn) {
  const QueueAddress arn = *parse_queue_address("arn:aws:sqs-fips:us-east-2:123456789012:a.fifo");
  EXPECT_EQ(arn.name + arn.account + arn.region, "a.fifo123456789012us-east-2");
  EXPECT_TRUE(arn.fips && arn.is_fifo());
  const QueueAddress url = *parse_queue_address(" http://localhost:9324/000/a/\n");
  EXPECT_EQ(url.name + url.account + url.region, "a000");
  EXPECT_EQ(parse_queue_address("a-1")->form, QueueAddress::Form::name);
  for (const char* text :
       {"", "a b", "arn:aws:sns:us-east-1:1:a", "arn:aws:sqs:a", "https://host.test/", "ftp://h/1/a"}) {
    EXPECT_FALSE(parse_queue_address(text)) << text;
  }
}

TEST_F(RemoteClientTest, AQueuesUrlGivesTheRegionButNeverTheHost) {
  EXPECT_EQ(route(client, "https://sqs.us-west-2.amazonaws.com/1/a"), "sqs.us-west-2.amazonaws.com us-west-2");
  EXPECT_EQ(route(client, "https://vpce-0a1.sqs.eu-west-1.vpce.amazonaws.com/1/a"),
            "sqs.eu-west-1.amazonaws.com eu-west-1");
  EXPECT_EQ(route(client, "https://eu-west-1.queue.amazonaws.com/1/a"), "sqs.eu-west-1.amazonaws.com eu-west-1");
  EXPECT_THAT(failure(client.purge_queue("https://other.test/1/a")).message, HasSubstr("no region is set"));

  RemoteClient regional = connect({.region = "eu-north-1"});
  EXPECT_EQ(route(regional, "https://sqs.us-west-2.other.test/1/a"), "sqs.eu-north-1.amazonaws.com eu-north-1");
  EXPECT_EQ(route(regional, run(regional.get_queue_url("arn:aws:sqs-fips:us-east-2:1:a"))),
            "sqs-fips.us-east-2.amazonaws.com us-east-2");

  RemoteClient local = connect({.endpoint = "http://local.test"});
  EXPECT_EQ(route(local, orders_url), "local.test eu-west-1");
  EXPECT_EQ(route(local, run(local.get_queue_url("arn:aws:sqs:us-east-2:1:a"))), "local.test us-east-2");
  RemoteClient pinned = connect({.region = "eu-north-1", .endpoint = "http://local.test"});
  EXPECT_EQ(route(pinned, orders_url), "local.test eu-west-1");
  EXPECT_EQ(route(pinned, "http://local.test/1/a"), "local.test eu-north-1");
}

TEST_F(RemoteClientTest, ResolvesANameOnceUntilItsQueueIsGone) {
  RemoteClient regional = connect({.region = "eu-west-1"});
  answer(fmt::format(R"({{"QueueUrl":"{}"}})", orders_url));
  for (int call = 0; call < 3; ++call) EXPECT_EQ(run(regional.get_queue_url("orders")), orders_url);
  EXPECT_EQ(transport.sent.size(), 1U);
  script = {json_refusal(400, "QueueDoesNotExist")};
  EXPECT_EQ(failure(regional.purge_queue(orders_url)).message,
            "the queue orders does not exist at sqs.eu-west-1.amazonaws.com");
  EXPECT_EQ(failure(regional.get_queue_url("orders")).type, ErrorType::queue_not_found);
}

TEST_F(RemoteClientTest, RetriesByCodeWithGrowingPauses) {
  script = {json_refusal(403, "RequestThrottled"),      net::HttpResponse{502, {}, "<html>"},
            Error(ErrorType::network, "reset"),         Error(ErrorType::timeout, "late"),
            json_refusal(403, "ExpiredTokenException"), net::HttpResponse{}};
  run(client.purge_queue(orders_url));
  EXPECT_EQ(client.stats().calls.at("PurgeQueue"), 6U);
  EXPECT_EQ(client.stats().retries, 5U);

  transport.sent.clear();
  script = {json_refusal(503, "ServiceUnavailable")};
  EXPECT_EQ(failure(client.purge_queue(orders_url)).type, ErrorType::unavailable);
  ASSERT_EQ(transport.sent.size(), 6U);
  for (std::size_t index = 1; index < 6; ++index) {
    EXPECT_GE(transport.sent[index].at - transport.sent[index - 1].at, 25ms * (1U << (index - 1)));
  }
}

TEST_F(RemoteClientTest, NamesAMissingPermissionAndDoesNotRetry) {
  script = {json_refusal(403, "AccessDeniedException")};
  const std::vector<std::string> handles{"handle"};
  EXPECT_THAT(failure(client.delete_messages(orders_url, handles)).describe(),
              HasSubstr("sqs:DeleteMessage is not allowed on the queue orders"));
  EXPECT_EQ(transport.sent.size(), 1U);
}

TEST_F(RemoteClientTest, APollHasItsWaitOnTopOfTheTimeoutAndAFifoRetryRepeatsIt) {
  RemoteClient brisk = connect({.timeout = 3s});
  script = {Error(ErrorType::network, "reset"), Error(ErrorType::timeout, "late")};
  const ReceiveRequest request{.queue_url = std::string(orders_url) + ".fifo", .wait_seconds = 20};
  EXPECT_EQ(failure(brisk.receive(request)).type, ErrorType::timeout);
  ASSERT_EQ(transport.sent.size(), 2U);
  EXPECT_EQ(transport.sent[0].timeout, 23s);
  EXPECT_THAT(transport.sent[0].request.body,
              AllOf(HasSubstr("ReceiveRequestAttemptId"), transport.sent[1].request.body));
}

TEST_F(RemoteClientTest, LeavesACorruptMessageAndTheRestOfItsFifoGroup) {
  const auto message = [](std::string_view id, std::string_view hashed) {
    return fmt::format(R"({{"MessageId":"{}","Body":"b","MD5OfBody":"{}","Attributes":{{"MessageGroupId":"{}"}}}})", id,
                       to_hex(md5(hashed)), id.front());
  };
  answer(fmt::format(R"({{"Messages":[{},{},{},{}]}})", message("A1", "b"), message("A2", "x"), message("A3", "b"),
                     message("B1", "b")));
  const auto ids_from = [this](const std::string& url) {
    std::string ids;
    for (const ReceivedMessage& received : run(client.receive({url}))) ids += received.message_id;
    return ids;
  };
  EXPECT_EQ(ids_from(orders_url), "A1A3B1");
  EXPECT_EQ(ids_from(std::string(orders_url) + ".fifo"), "A1B1");
  EXPECT_EQ(client.stats().corrupt_messages, 2U);
}

TEST_F(RemoteClientTest, ChecksTheDigestsOfASendAndCountsWhatIsBilled) {
  const std::vector<OutgoingMessage> batch{
      {"a", {{"k", {"String", "x"}}}}, {"a", {{"k", {"String", "y"}}}}, {std::string(140'000, 'b')}};
  const std::string digests =
      R"("MD5OfMessageBody":"0cc175b9c0f1b6a831c399e269772661","MD5OfMessageAttributes":"a45daa70926828a2f0a1db3418e6feb4")";
  answer(fmt::format(R"({{"Successful":[{{"Id":"0",{0}}},{{"Id":"1",{0}}},{{"Id":"2",{0}}}]}})", digests));
  const std::vector<SendOutcome> outcomes = run(client.send(orders_url, batch));
  EXPECT_FALSE(outcomes[0].failure);
  EXPECT_TRUE(outcomes[1].failure && !outcomes[1].failure->sender_fault);
  EXPECT_TRUE(outcomes[2].failure && !outcomes[2].failure->sender_fault);
  EXPECT_EQ(client.stats().billed_units, 3U);
}

TEST_F(RemoteClientTest, NeverRepeatsWhatAServerQuotes) {
  const std::vector<OutgoingMessage> batch{
      {.body = "the diagnosis is private", .attributes = {{"ward", {"String", "X7"}}}}};
  for (const char* words : {"Bad body: the diagnosis is pri...", "Attribute 'ward' is bad", "Bad value X7.",
                            "Value X7 for parameter MessageGroupId is invalid."}) {
    const auto is_discreet = Not(AnyOf(HasSubstr("diagnosis"), HasSubstr("ward"), HasSubstr("X7")));
    for (const char* type : {"InvalidParameterValueException", "AccessDeniedException", "InternalFailure"}) {
      script = {json_refusal(400, type, words)};
      EXPECT_THAT(failure(client.send(orders_url, batch)).describe(), is_discreet);
    }
    answer(fmt::format(
        R"({{"Failed":[{{"Id":"0","SenderFault":true,"Code":"InvalidParameterValue","Message":"{}"}}]}})", words));
    EXPECT_THAT(run(client.send(orders_url, batch))[0].failure->error.describe(), is_discreet);
  }
  script = {json_refusal(400, "InvalidParameterValueException", "Message must be shorter than 1024 bytes.")};
  EXPECT_THAT(failure(client.send(orders_url, batch)).message, HasSubstr("1024 bytes"));
}

}  // namespace
}  // namespace millrace::sqs
