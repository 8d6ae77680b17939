#include <gmock/gmock.h>

#include "base/json_writer.hpp"
#include "codec/payload_pointer.hpp"
#include "codec/s3_event.hpp"
#include "codec/sns.hpp"
#include "support/failure.hpp"

namespace millrace::codec {
namespace {

using testing::HasSubstr;

Value through_sns(const Value& message, const std::string& more = "") {
  return Value::string(R"({"Type":"Notification","MessageId":"m-1","TopicArn":"arn:aws:sns:eu-west-1:1:t","Message":)" +
                       json_quoted(message.bytes()) + more + "}");
}

Value s3_event(const std::string& name, const std::string& key) {
  return Value::string(
      R"({"Records":[{"eventVersion":"2.6","eventSource":"aws:s3","awsRegion":"eu-west-1","eventName":")" + name +
      R"(","s3":{"bucket":{"name":"b"},"object":{"key":")" + key + R"(","size":0,"eTag":"e","versionId":"v"}}}]})");
}

Value eventbridge_event(const std::string& type) {
  return Value::string(R"({"source":"aws.s3","region":"eu-west-1","detail-type":")" + type +
                       R"(","detail":{"bucket":{"name":"b"},"object":{"key":"a+b%20","etag":"e","version-id":"v"}}})");
}

TEST(Sns, GivesTheMessageAndItsAttributes) {
  const SnsNotification notification =
      unwrap_sns(through_sns(Value::string("{\"id\":9007199254740993}\n"), R"(,"Subject":null,"MessageAttributes":
        {"n":{"Type":"Number","Value":"1.50"},"b":{"Type":"Binary","Value":"AP+A"}})"));
  EXPECT_EQ(notification.message, Value::string("{\"id\":9007199254740993}\n"));
  EXPECT_EQ(notification.message_id, "m-1");
  EXPECT_EQ(notification.subject, "");
  EXPECT_EQ(notification.attributes,
            (sqs::MessageAttributes{{"b", {"Binary", std::string("\x00\xFF\x80", 3)}}, {"n", {"Number", "1.50"}}}));
}

TEST(Sns, ExplainsWhatIsNotANotification) {
  const auto fix_for = [](const char* body) {
    return test::failure_of([&] { unwrap_sns(Value::string(body)); }).solution;
  };
  EXPECT_THAT(fix_for(R"({"id":1})"), HasSubstr("raw message delivery"));
  EXPECT_THAT(fix_for("plain"), HasSubstr("raw message delivery"));
  EXPECT_THAT(fix_for(R"({"Type":"SubscriptionConfirmation","Message":"x"})"), HasSubstr("SubscribeURL"));
}

TEST(S3Event, DecodesTheKeyOnceWhicheverWayItCame) {
  const Value event = s3_event("ObjectCreated:Put", "in/a+b%2Bc%3A%2520%C3%BC.csv");
  for (const Value& body : {event, through_sns(event)}) {
    const CreatedObject object = created_objects(body).at(0);
    EXPECT_EQ(object.key, "in/a b+c:%20ü.csv");
    EXPECT_EQ(object.bucket + object.etag + object.version_id + object.region, "beveu-west-1");
  }
}

TEST(S3Event, LeavesEventBridgesKeyAloneUnlessAsked) {
  const Value event = eventbridge_event("Object Created");
  const CreatedObject object = created_objects(through_sns(event)).at(0);
  EXPECT_EQ(object.bucket + object.key + object.etag + object.version_id, "ba+b%20ev");
  EXPECT_EQ(created_objects(event, EventBridgeKeys::encoded).at(0).key, "a b ");
}

TEST(S3Event, SomeAnnounceNothing) {
  const Value test_event = Value::string(R"({"Service":"Amazon S3","Event":"s3:TestEvent","Bucket":"b"})");
  for (const Value& body : {test_event, through_sns(test_event), s3_event("ObjectRemoved:Delete", "a"),
                            s3_event("ObjectCreated:Put", "folder/"), eventbridge_event("Object Deleted")}) {
    EXPECT_TRUE(created_objects(body).empty()) << body.bytes();
  }
}

TEST(S3Event, AnythingElseIsRefused) {
  for (const Value& body : {Value::string("{}"), Value::string("text"), Value::string(R"({"Records":[1]})"),
                            s3_event("ObjectCreated:Put", "100%"), s3_event("ObjectCreated:Put", ""),
                            eventbridge_event("AWS API Call via CloudTrail")}) {
    EXPECT_EQ(test::failure_of([&] { created_objects(body); }).type, ErrorType::decode) << body.bytes();
  }
}

TEST(PayloadPointer, IsWrittenAsTheExtendedClientsDo) {
  sqs::OutgoingMessage message{.body = "large"};
  EXPECT_EQ(replace_with_pointer(message, {"b", "k"}), "large");
  EXPECT_EQ(message.body, R"(["software.amazon.payloadoffloading.PayloadS3Pointer",{"s3BucketName":"b","s3Key":"k"}])");
  EXPECT_EQ(message.attributes, (sqs::MessageAttributes{{"ExtendedPayloadSize", {"Number", "5"}}}));
  EXPECT_EQ(read_pointer(message.body, message.attributes)->key, "k");

  for (char name = '0'; name <= '9'; ++name) message.attributes[{name}] = {"String", "x"};
  EXPECT_THAT(test::failure_of([&] { replace_with_pointer(message, {"b", "k"}); }).solution, HasSubstr("nine"));
}

TEST(PayloadPointer, IsReadInItsOlderFormAndOnlyWhenMarked) {
  const char* body = R"(["com.amazon.sqs.javamessaging.MessageS3Pointer", {"s3BucketName": "b", "s3Key": "k"}])";
  const sqs::MessageAttributes marked{{"SQSLargePayloadSize", {"Number", "5"}}};
  EXPECT_EQ(read_pointer(body, marked)->bucket, "b");
  EXPECT_FALSE(read_pointer(body, {}));
  EXPECT_EQ(test::failure_of([&] { read_pointer("[1,2]", marked); }).type, ErrorType::decode);
}

}  // namespace
}  // namespace millrace::codec
