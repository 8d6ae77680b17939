#include "base/text.hpp"
#include "broker_http/caller.hpp"

/// The codes, statuses and texts with which SQS refuses a request.
namespace millrace::broker {
namespace {

using testing::StartsWith;

class Refusals : public Caller {
 protected:
  Refusals() {
    create("q");
    create("f.fifo", "'FifoQueue':'true'");
  }

  static std::string invalid(std::string_view value, std::string_view parameter, std::string_view reason) {
    return fmt::format("400 InvalidParameterValue: Value {} for parameter {} is invalid. Reason: {}", value, parameter,
                       reason);
  }
  std::string set(std::string_view queue, const std::string& attributes) {
    return on(queue, "SetQueueAttributes", "'Attributes':{" + attributes + "}").outcome();
  }
  std::string send_with(std::string_view queue, const std::string& members) {
    return on(queue, "SendMessage", "'MessageBody':'x'," + members).outcome();
  }
  std::string send_attribute(const std::string& name, const std::string& type, const std::string& value) {
    return send_with("q",
                     "'MessageAttributes':{'" + name + "':{'DataType':'" + type + "','StringValue':'" + value + "'}}");
  }
  static std::string entries(int count, std::string_view members) {
    std::vector<std::string> list(count);
    for (int index = 0; index < count; ++index) list[index] = fmt::format("{{'Id':'{}',{}}}", index, members);
    return "'Entries':[" + join(list, ",") + "]";
  }
  static std::string body_of(std::size_t bytes) { return "'MessageBody':'" + std::string(bytes, 'a') + "'"; }
};

TEST_F(Refusals, QueueNames) {
  for (const std::string& name : std::vector<std::string>{"a/b", "a b", "a.b", std::string(81, 'a'), "x.fifo"}) {
    EXPECT_THAT(call("CreateQueue", "'QueueName':'" + name + "'").outcome(), StartsWith("400 InvalidParameterValue"));
  }
  EXPECT_THAT(call("CreateQueue", "'QueueName':'x','Attributes':{'FifoQueue':'true'}").outcome(),
              StartsWith("400 InvalidParameterValue"));
  EXPECT_EQ(call("CreateQueue", "'QueueName':'x','Attributes':{'FifoQueue':'false'}").outcome(),
            "400 InvalidAttributeName: Unknown Attribute FifoQueue.");
  EXPECT_EQ(call("CreateQueue", "'QueueName':'q','Attributes':{'DelaySeconds':'2'}").outcome(),
            "400 QueueAlreadyExists: A queue already exists with the same name and a different value for attribute "
            "DelaySeconds");
  create("q", "'DelaySeconds':'0'");
  create(std::string(75, 'a') + ".fifo", "'FifoQueue':'True'");
}

TEST_F(Refusals, TheSixtySecondWaits) {
  on("q", "PurgeQueue");
  EXPECT_EQ(on("q", "PurgeQueue").outcome(),
            "403 PurgeQueueInProgress: Only one PurgeQueue operation on q is allowed every 60 seconds.");
  on("q", "DeleteQueue");
  EXPECT_EQ(call("CreateQueue", "'QueueName':'q'").outcome(),
            "400 QueueDeletedRecently: You must wait 60 seconds after deleting a queue before you can create another "
            "with the same name.");
  loop.run_for(61s);
  create("q");
}

TEST_F(Refusals, QueueAttributes) {
  for (const std::string name : {"Foo", "FifoQueue", "ContentBasedDeduplication", "QueueArn"}) {
    EXPECT_EQ(set("q", "'" + name + "':'true'"), "400 InvalidAttributeName: Unknown Attribute " + name + ".");
  }
  EXPECT_EQ(on("q", "GetQueueAttributes", "'AttributeNames':['Foo']").outcome(),
            "400 InvalidAttributeName: Unknown Attribute Foo.");
  EXPECT_EQ(set("q", "'DeduplicationScope':'queue'"),
            "400 InvalidAttributeName: You can specify the DeduplicationScope only when FifoQueue is set to true.");
  for (const auto& [name, value] : sqs::StringMap{{"VisibilityTimeout", "43201"},
                                                  {"DelaySeconds", "901"},
                                                  {"ReceiveMessageWaitTimeSeconds", "21"},
                                                  {"MaximumMessageSize", "1023"},
                                                  {"MessageRetentionPeriod", "59"}}) {
    EXPECT_EQ(set("q", fmt::format("'{}':'{}'", name, value)),
              "400 InvalidAttributeValue: Invalid value for the parameter " + name + ".");
  }
  EXPECT_EQ(set("f.fifo", "'FifoQueue':'true'"), "200");
  EXPECT_EQ(set("f.fifo", "'FifoQueue':'false'"),
            "400 InvalidAttributeValue: Invalid value for the parameter FifoQueue. Reason: Modifying queue type is not "
            "supported.");
  EXPECT_EQ(set("q", "'KmsMasterKeyId':'k','SqsManagedSseEnabled':'true'"),
            "400 InvalidAttributeName: You can use one type of server-side encryption (SSE) at one time. You can "
            "either enable KMS SSE or SQS SSE.");
}

TEST_F(Refusals, CallsThatLeaveOutWhatToDo) {
  const std::string missing = "400 MissingParameter: The request must contain the parameter ";
  EXPECT_EQ(set("q", ""), missing + "Attribute.Name.");
  EXPECT_EQ(on("q", "MillraceMove", "'Entries':[{'Position':1}]").outcome(), missing + "DestinationUrl.");
}

TEST_F(Refusals, RedrivePolicies) {
  create("closed", "'RedriveAllowPolicy':'{`redrivePermission`:`denyAll`}'");
  const auto policy = [](const std::string& target, const std::string& count) {
    return "{`deadLetterTargetArn`:`" + target + "`,`maxReceiveCount`:" + count + "}";
  };
  for (const std::string& bad : std::vector<std::string>{
           "{`maxReceiveCount`:1}", "{`deadLetterTargetArn`:`" + arn("q") + "`}", policy(arn("q"), "`many`"),
           policy(arn("q"), "0"), policy(arn("q"), "1001"), policy("dummy", "1"), policy(arn("nowhere"), "1"),
           policy(arn("f.fifo"), "1"), policy(arn("closed"), "1")}) {
    EXPECT_THAT(set("q", "'RedrivePolicy':'" + bad + "'"), StartsWith("400 InvalidParameterValue")) << bad;
  }
  EXPECT_EQ(set("q", "'RedrivePolicy':'" + policy(arn("q"), "`42`") + "'"), "200");
  EXPECT_EQ(attribute("q", "RedrivePolicy"), R"({"deadLetterTargetArn":")" + arn("q") + R"(","maxReceiveCount":42})");
}

TEST_F(Refusals, Bodies) {
  EXPECT_EQ(on("q", "SendMessage", body_of(0)).outcome(),
            "400 MissingParameter: The request must contain the parameter MessageBody.");
  for (const std::string bad : {R"(\u0000)", R"(\u0008)", R"(\uffff)"}) {
    EXPECT_THAT(on("q", "SendMessage", "'MessageBody':'" + bad + "'").outcome(),
                StartsWith("400 InvalidMessageContents"));
  }
  set("q", "'MaximumMessageSize':'1024'");
  const std::string attributes = ",'MessageAttributes':{'k':{'DataType':'String','StringValue':'x'}}";
  EXPECT_EQ(on("q", "SendMessage", body_of(1016) + attributes).outcome(), "200");
  EXPECT_EQ(on("q", "SendMessage", body_of(1017) + attributes).outcome(),
            "400 InvalidParameterValue: One or more parameters are invalid. Reason: Message must be shorter than 1024 "
            "bytes.");
  EXPECT_EQ(on("q", "SendMessageBatch", entries(1, body_of(1025))).at("Failed"),
            R"([{"Id":"0","SenderFault":true,"Code":"InvalidParameterValue","Message":"One or more parameters cannot )"
            R"(be validated. Reason: Message must be shorter than 1024 bytes."}])");
}

/// JavaScript sends one whenever a string was cut through an emoji.
TEST_F(Refusals, HalfOfASurrogatePairIsAForbiddenCharacter) {
  const auto send_body = [&](const std::string& body) {
    return on("q", "SendMessage", "'MessageBody':'" + body + "' ").outcome();
  };
  for (const auto& [body, code] : sqs::StringMap{{R"(cut \ud83d)", "D83D"},
                                                 {R"(\ude00\n)", "DE00"},
                                                 {R"(\\ud800 \ud83d\ude00 \ud83e\u0041\udfff)", "D83E"}}) {
    EXPECT_THAT(send_body(body), StartsWith("400 InvalidMessageContents: Invalid binary character '#x" + code));
  }
  for (const char* body : {R"(\x)", R"(\ud83d\x)", R"(\ud83)", R"(\u)"}) {
    EXPECT_THAT(send_body(body), StartsWith("400 MalformedInput")) << body;
  }
  EXPECT_THAT(send_attribute("a", "String", R"(\ud83d)"), StartsWith("400 InvalidParameterValue"));
  EXPECT_THAT(on("q", "TagQueue", R"('Tags':{'a':'\ud83d'})").outcome(), StartsWith("400 MalformedInput"));
  const Reply batch =
      on("q", "SendMessageBatch", R"('Entries':[{'MessageBody':'\ud83d','Id':'a'},{'Id':'b','MessageBody':'whole'}])");
  EXPECT_EQ(batch.at("Failed.0.Code"), "InvalidMessageContents");
  EXPECT_EQ(bodies(receive("q")), "whole");
}

TEST_F(Refusals, MessageAttributes) {
  EXPECT_EQ(send_attribute("attr.1øßä", "String", "v"), "200");
  EXPECT_EQ(send_attribute("X", "String", ""),
            "400 InvalidParameterValue: Message (user) attribute 'X' must contain a non-empty value of type 'String'.");
  const auto refused = StartsWith("400 InvalidParameterValue");
  for (const std::string& name :
       std::vector<std::string>{"aWs.a", "AMAZON.a", ".a", "a.", "a..b", "a!", "a§", "a(", std::string(257, 'L')}) {
    EXPECT_THAT(send_attribute(name, "String", "v"), refused) << name;
  }
  EXPECT_THAT(send_attribute("a", "String", R"(\u0008)"), refused);
  EXPECT_THAT(send_attribute("a", "Invalid", "v"), refused);
  EXPECT_THAT(send_attribute("a", "Number." + std::string(256, 'L'), "1"), refused);
  EXPECT_THAT(send_attribute("a", "Number", "one"), refused);
  EXPECT_THAT(send_attribute("a", "Binary", "text"), refused);
  std::vector<std::string> eleven(11);
  for (int index = 0; index < 11; ++index) {
    eleven[index] = fmt::format("'a{}':{{'DataType':'String','StringValue':'v'}}", index);
  }
  EXPECT_EQ(send_with("q", "'MessageAttributes':{" + join(eleven, ",") + "}"),
            "400 InvalidParameterValue: Number of message attributes [11] exceeds the allowed maximum [10].");
}

TEST_F(Refusals, Ranges) {
  EXPECT_EQ(receive("q", 11).outcome(), invalid("11", "MaxNumberOfMessages", "Must be between 1 and 10, if provided."));
  EXPECT_EQ(receive("q", 0).outcome(), invalid("0", "MaxNumberOfMessages", "Must be between 1 and 10, if provided."));
  EXPECT_EQ(receive("q", 1, "'WaitTimeSeconds':-1").outcome(),
            invalid("-1", "WaitTimeSeconds", "Must be >= 0 and <= 20, if provided."));
  EXPECT_EQ(receive("q", 1, "'VisibilityTimeout':43201").outcome(),
            invalid("43201", "VisibilityTimeout", "Must be between 0 and 43200, if provided."));
  EXPECT_EQ(send_with("q", "'DelaySeconds':901"),
            invalid("901", "DelaySeconds", "DelaySeconds must be >= 0 and <= 900."));
}

TEST_F(Refusals, FifoSends) {
  const std::string no_group = "The request must contain the parameter MessageGroupId.";
  const std::string no_dedup_id =
      "400 InvalidParameterValue: The queue should either have ContentBasedDeduplication enabled or "
      "MessageDeduplicationId provided explicitly";
  EXPECT_EQ(send_with("f.fifo", "'MessageDeduplicationId':'d'"), "400 MissingParameter: " + no_group);
  EXPECT_EQ(send_with("f.fifo", "'MessageGroupId':'g'"), no_dedup_id);
  EXPECT_EQ(on("f.fifo", "SendMessageBatch", entries(1, "'MessageBody':'x','MessageDeduplicationId':'d'")).outcome(),
            "400 InvalidParameterValue: " + no_group);
  EXPECT_EQ(on("f.fifo", "SendMessageBatch", entries(1, "'MessageBody':'x','MessageGroupId':'g'")).outcome(),
            no_dedup_id);
  EXPECT_EQ(send_with("f.fifo", "'MessageGroupId':'g','MessageDeduplicationId':'d','DelaySeconds':2"),
            invalid("2", "DelaySeconds", "The request include parameter that is not valid for this queue type."));
  const std::string rule = " can only include alphanumeric and punctuation characters. 1 to 128 in length.";
  for (const std::string& id : std::vector<std::string>{"", "a b", std::string(129, 'a')}) {
    EXPECT_EQ(send_with("q", "'MessageGroupId':'" + id + "'"), invalid(id, "MessageGroupId", "MessageGroupId" + rule));
    EXPECT_EQ(send_with("f.fifo", "'MessageGroupId':'g','MessageDeduplicationId':'" + id + "'"),
              invalid(id, "MessageDeduplicationId", "MessageDeduplicationId" + rule));
  }
}

TEST_F(Refusals, Batches) {
  const std::string members = "'MessageBody':'x','ReceiptHandle':'h','VisibilityTimeout':1";
  for (const std::string action : {"SendMessageBatch", "DeleteMessageBatch", "ChangeMessageVisibilityBatch"}) {
    EXPECT_EQ(on("q", action, entries(0, "")).outcome(),
              "400 EmptyBatchRequest: There should be at least one " + action + "RequestEntry in the request.");
    EXPECT_EQ(on("q", action, entries(20, members)).outcome(),
              "400 TooManyEntriesInBatchRequest: Maximum number of entries per request are 10. You have sent 20.");
    for (const std::string& id : std::vector<std::string>{"", "invalid:id", std::string(81, 'a')}) {
      EXPECT_EQ(on("q", action, fmt::format("'Entries':[{{'Id':'{}',{}}}]", id, members)).outcome(),
                "400 InvalidBatchEntryId: A batch entry id can only contain alphanumeric characters, hyphens and "
                "underscores. It can be at most 80 letters long.");
    }
    const std::string twice = "'Entries':[{'Id':'a'},{'Id':'a'}]";
    EXPECT_EQ(on("q", action, twice).outcome(), "400 BatchEntryIdsNotDistinct: Id a repeated.");
    EXPECT_THAT(on("nowhere", action, twice).outcome(), StartsWith("400 NonExistentQueue"));
  }
  EXPECT_EQ(
      on("q", "SendMessageBatch", entries(2, body_of(524'289))).outcome(),
      "400 BatchRequestTooLong: Batch requests cannot be longer than 1048576 bytes. You have sent 1048578 bytes.");
}

TEST_F(Refusals, ReceiptHandles) {
  const std::string garbage =
      R"(404 ReceiptHandleIsInvalid: The input receipt handle "garbage" is not a valid receipt handle.)";
  EXPECT_EQ(on("q", "DeleteMessage", "'ReceiptHandle':'garbage'").outcome(), garbage);
  EXPECT_EQ(on("q", "ChangeMessageVisibility", "'ReceiptHandle':'garbage','VisibilityTimeout':1").outcome(), garbage);

  on("q", "SendMessage", body_of(1));
  const Reply standard = receive("q");
  EXPECT_THAT(on("f.fifo", "DeleteMessage", handle(standard)).outcome(), StartsWith("404 ReceiptHandleIsInvalid"));
  loop.run_for(1s);
  EXPECT_EQ(on("q", "ChangeMessageVisibility", handle(standard) + ",'VisibilityTimeout':43200").outcome(),
            invalid("43200", "VisibilityTimeout",
                    "Total VisibilityTimeout for the message is beyond the limit [43200 seconds]"));
  on("q", "DeleteMessage", handle(standard));
  EXPECT_EQ(on("q", "DeleteMessage", handle(standard)).outcome(), "200");
  EXPECT_EQ(on("q", "ChangeMessageVisibility", handle(standard) + ",'VisibilityTimeout':1").outcome(),
            invalid(standard.at("Messages.0.ReceiptHandle"), "ReceiptHandle",
                    "Message does not exist or is not available for visibility timeout change."));

  send_with("f.fifo", "'MessageGroupId':'g','MessageDeduplicationId':'d'");
  const Reply fifo = receive("f.fifo");
  loop.run_for(31s);
  EXPECT_EQ(on("f.fifo", "DeleteMessage", handle(fifo)).outcome(),
            invalid(fifo.at("Messages.0.ReceiptHandle"), "ReceiptHandle", "The receipt handle has expired."));
}

TEST_F(Refusals, Labels) {
  const std::string grant = "'Label':'l','AWSAccountIds':['111122223333'],'Actions':['SendMessage']";
  on("q", "AddPermission", grant);
  EXPECT_EQ(on("q", "AddPermission", grant).outcome(), invalid("l", "Label", "Already exists."));
  EXPECT_EQ(on("q", "RemovePermission", "'Label':'m'").outcome(), invalid("m", "Label", "can't find label."));
}

}  // namespace
}  // namespace millrace::broker
