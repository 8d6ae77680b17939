#include <gmock/gmock.h>

#include "base/random.hpp"
#include "sqs/wire/client.hpp"
#include "sqs/wire/query.hpp"
#include "support/failure.hpp"

namespace millrace::sqs::wire {
namespace {

using test::failure_of;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

template <class Shape>
Shape from_json(std::string json) {
  Shape shape;
  read_json(json, filling(shape));
  return shape;
}

template <class Shape>
Shape from_form(net::FormFields form) {
  Shape shape;
  read_query(form, filling(shape));
  return shape;
}

std::string awkward_text(Random& random) {
  const std::vector<std::string> pieces{"a",    "\"", "\\", "\r\n", "\t", "\x01",       "\x1f",
                                        "\x7f", "/",  "é",  "✓",    "😀", "plain words"};
  std::string text = "x";
  for (std::uint64_t left = random.next() % 60; left > 0; --left) text += pieces[random.next() % pieces.size()];
  return text;
}

TEST(WireJson, ASendBatchReadsBackAsItWasWritten) {
  Random random(7);
  for (int round = 0; round < 200; ++round) {
    std::vector<OutgoingMessage> batch(1 + random.next() % 10);
    for (OutgoingMessage& message : batch) {
      message.body = awkward_text(random);
      message.attributes[awkward_text(random)] = {"String.label", awkward_text(random)};
      message.attributes["bytes"] = {"Binary", std::string("\0\xff\x80", 3) + awkward_text(random)};
      if (random.next() % 2 == 0) message.delay_seconds = 0;
      if (random.next() % 2 == 0) message.group_id = "";
    }
    const auto read = from_json<Batch<OutgoingMessage>>(write_send_batch("url", batch));
    ASSERT_EQ(read.queue_url, "url");
    ASSERT_EQ(read.entries.size(), batch.size());
    for (std::size_t index = 0; index < batch.size(); ++index) {
      EXPECT_EQ(read.ids[index], std::to_string(index));
      EXPECT_EQ(read.entries[index].body, batch[index].body);
      EXPECT_EQ(read.entries[index].attributes, batch[index].attributes);
      EXPECT_EQ(read.entries[index].delay_seconds, batch[index].delay_seconds);
      EXPECT_EQ(read.entries[index].group_id, batch[index].group_id);
    }
  }
}

TEST(WireJson, ReadsAReceiveInAnyOrderWithMembersThatItDoesNotKnow) {
  const auto reply = read_reply<Messages>(R"({"Future":{"a":[1,{}]},"Messages":[{
    "Attributes":{"SentTimestamp":"1700000000123","ApproximateReceiveCount":"3","MessageGroupId":"g","New":"x"},
    "Body":"h\u00e9","MD5OfMessageAttributes":null,"MessageId":"m","ReceiptHandle":"a\/b",
    "MessageAttributes":{"k":{"BinaryValue":"AP+A","StringListValues":[],"DataType":"Binary.png"}}}]})");
  ASSERT_EQ(reply.messages.size(), 1U);
  const ReceivedMessage& message = reply.messages[0];
  EXPECT_EQ(message.body, "hé");
  EXPECT_EQ(message.receipt_handle, "a/b");
  EXPECT_EQ(message.system.sent_at, WallTime(1700000000123ms));
  EXPECT_EQ(message.system.receive_count, 3);
  EXPECT_EQ(message.system.group_id, "g");
  EXPECT_EQ(message.attributes.at("k").value, std::string("\0\xff\x80", 3));
}

TEST(WireJson, LeavesOutWhatIsEmpty) {
  EXPECT_EQ(write_request(Messages{}), "{}");
  EXPECT_EQ(write_request(CreateQueueRequest{.name = "q", .tags = {{"k", ""}}}),
            R"({"QueueName":"q","tags":{"k":""}})");
  EXPECT_TRUE(read_reply<Messages>("").messages.empty());
}

TEST(WireJson, TakesAWholeFloatButNotAStringForANumber) {
  EXPECT_EQ(from_json<ReceiveRequest>(R"({"WaitTimeSeconds":5.0})").wait_seconds, 5);
  for (const char* json : {R"({"WaitTimeSeconds":"5"})", R"({"WaitTimeSeconds":2147483648})", R"({"QueueUrl":5})",
                           R"({"AttributeNames":"All"})", "[]", "{} {}", "{", R"({"QueueUrl":"\xff)", "null", " "}) {
    EXPECT_EQ(failure_of([&] { from_json<ReceiveRequest>(json); }).aws_code, "MalformedInput") << json;
  }
}

TEST(WireJson, BoundsTheItemsOfAList) {
  std::string json = R"({"Entries":[{})";
  for (std::size_t count = 0; count < max_items; ++count) json += ",{}";
  EXPECT_THAT(failure_of([&] { from_json<Batch<std::string>>(json + "]}"); }).message, HasSubstr("10000 items"));
}

TEST(WireJson, DamagedTextIsReadOrRefusedAndNeverQuoted) {
  const std::vector<OutgoingMessage> batch(2, {.body = "SECRET", .attributes = {{"SECRET", {"Binary", "SECRET"}}}});
  const std::string whole = write_send_batch("url", batch);
  constexpr std::string_view damage = "{}[]\",:\\0n-";
  Random random(3);
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string json = whole;
    for (int hit = 0; hit <= round % 3; ++hit)
      json[random.next() % json.size()] = damage[random.next() % damage.size()];
    try {
      from_json<Batch<OutgoingMessage>>(json);
    } catch (const Error& error) {
      ASSERT_THAT(error.message, Not(HasSubstr("SEC")));
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

TEST(WireClient, MatchesResultsByIdAndFailsAnEntryThatIsLeftOut) {
  const std::vector<SendOutcome> outcomes = read_send_outcomes(R"({
    "Failed":[{"Id":"3","SenderFault":false,"Code":"InternalError"},
              {"Id":"1","SenderFault":true,"Code":"InvalidMessageContents","Message":"Bad."}],
    "Successful":[{"Id":"2","MessageId":"two"},{"Id":"0","MessageId":"zero"},{"Id":"9"},{"Id":"x"}]})",
                                                               5);
  EXPECT_EQ(outcomes[0].receipt.message_id, "zero");
  EXPECT_FALSE(outcomes[0].failure);
  EXPECT_TRUE(outcomes[1].failure->sender_fault);
  EXPECT_EQ(outcomes[1].failure->error.type, ErrorType::invalid_message);
  EXPECT_EQ(outcomes[2].receipt.message_id, "two");
  EXPECT_FALSE(outcomes[3].failure->sender_fault);
  EXPECT_TRUE(outcomes[3].failure->error.is_outage());
  EXPECT_FALSE(outcomes[4].failure->sender_fault);
  EXPECT_EQ(failure_of([] { read_entry_outcomes("<html>", 1); }).type, ErrorType::corrupt_reply);
}

TEST(WireClient, ReadsAnErrorFromItsHeaderItsBodyOrItsStatus) {
  const Error by_header = read_error(403, "RequestThrottled;Sender", R"({"__type":"x#Other","Message":"Slow."})");
  EXPECT_EQ(by_header.type, ErrorType::throttled);
  EXPECT_EQ(by_header.message, "Slow.");
  EXPECT_EQ(read_error(400, "", R"({"__type":"com.amazonaws.sqs#QueueDoesNotExist"})").aws_code,
            "AWS.SimpleQueueService.NonExistentQueue");
  EXPECT_EQ(read_error(400, "", R"({"__type":"a#Novel"})").aws_code, "Novel");
  const Error page = read_error(502, "", "<html>SECRET</html>");
  EXPECT_EQ(page.type, ErrorType::unavailable);
  EXPECT_EQ(page.message, "the endpoint answered with HTTP status 502");
}

TEST(WireQuery, OrdersItemsByTheirNumbers) {
  const auto batch = from_form<Batch<OutgoingMessage>>({
      {"SendMessageBatchRequestEntry.10.Id", "ten"},
      {"SendMessageBatchRequestEntry.2.Id", "two"},
      {"SendMessageBatchRequestEntry.2.DelaySeconds", "4"},
      {"SendMessageBatchRequestEntry.2.MessageAttribute.1.Name", "k"},
      {"SendMessageBatchRequestEntry.2.MessageAttribute.1.Value.DataType", "Binary"},
      {"SendMessageBatchRequestEntry.2.MessageAttribute.1.Value.BinaryValue", "aGk="},
  });
  EXPECT_THAT(batch.ids, ElementsAre("two", "ten"));
  EXPECT_EQ(batch.entries[0].delay_seconds, 4);
  EXPECT_EQ(batch.entries[0].attributes.at("k").value, "hi");
}

TEST(WireQuery, TakesTheOtherSpellingsOfAList) {
  const StringMap tags{{"k", "v"}};
  for (const std::string item : {"Tag", "Tag.1", "Tags.1", "Tags.member.1", "Tags.entry.1"}) {
    EXPECT_EQ(from_form<QueueTags>({{item + ".Key", "k"}, {item + ".Value", "v"}}).tags, tags) << item;
  }
  EXPECT_THAT(from_form<GetQueueAttributes>({{"AttributeName", "All"}}).names, ElementsAre("All"));
  EXPECT_TRUE(from_form<Batch<std::string>>({{"Entries", ""}}).entries.empty());
}

TEST(WireXml, EscapesTextAndRepeatsItemsWithNoWrapper) {
  const Messages result{{{.body = "<&>\"\r\n", .attributes = {{"k", {"String", "v"}}}, .system = {.group_id = "g"}}}};
  EXPECT_EQ(write_xml(QueryReply{"ReceiveMessage", "id", showing(result)}),
            R"(<?xml version="1.0"?><ReceiveMessageResponse xmlns="http://queue.amazonaws.com/doc/2012-11-05/">)"
            "<ReceiveMessageResult><Message><Body>&lt;&amp;&gt;&quot;&#xD;\n</Body>"
            "<Attribute><Name>MessageGroupId</Name><Value>g</Value></Attribute>"
            "<MessageAttribute><Name>k</Name><Value><StringValue>v</StringValue><DataType>String</DataType></Value>"
            "</MessageAttribute></Message></ReceiveMessageResult>"
            "<ResponseMetadata><RequestId>id</RequestId></ResponseMetadata></ReceiveMessageResponse>");
}

}  // namespace
}  // namespace millrace::sqs::wire
