#include "base/virtual_loop.hpp"
#include "client.hpp"

namespace millrace::broker {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

class Queues : public Client<VirtualLoop> {
 protected:
  Queues() {
    broker.emplace(loop, BrokerOptions{});
    create("q");
  }

  void set(sqs::StringMap attributes) { run(broker->set_queue_attributes("q", std::move(attributes))); }
  std::string refusal_to_set(const std::string& name, const std::string& value, const std::string& queue = "q") {
    return refusal(broker->set_queue_attributes(queue, {{name, value}}));
  }
};

TEST_F(Queues, HaveAwsDefaults) {
  create("f.fifo");
  EXPECT_EQ(attributes_of("q").size(), 12U);
  EXPECT_EQ(attributes_of("f.fifo").size(), 16U);
  EXPECT_EQ(attributes_of("q").at("QueueArn"), arn("q"));
  EXPECT_EQ(run(broker->get_queue_url("q")), "http://127.0.0.1:9324/000000000000/q");
  EXPECT_TRUE(run(broker->get_queue_attributes("q", {"Policy"})).empty());
  EXPECT_EQ(refusal(broker->get_queue_attributes("q", {"Foo"})), "InvalidAttributeName: Unknown Attribute Foo.");
}

TEST_F(Queues, CanBeMadeAgainOnlyWithTheSameAttributes) {
  set({{"DelaySeconds", "5"}});
  create("q");
  create("q", {{"DelaySeconds", "5"}, {"SqsManagedSseEnabled", "True"}});
  EXPECT_THAT(refusal(broker->create_queue({"q", {{"DelaySeconds", "6"}}})), EndsWith("for attribute DelaySeconds"));
  for (const std::string& name : Texts{"a.fifo", "a b", std::string(81, 'a')}) {
    EXPECT_THAT(refusal(broker->create_queue({name})), StartsWith("InvalidParameterValue"));
  }
  EXPECT_THAT(refusal(broker->create_queue({"a", {{"FifoQueue", "true"}}})), StartsWith("InvalidParameterValue"));
  EXPECT_THAT(refusal(broker->create_queue({"a", {{"FifoQueue", "false"}}})), EndsWith("Unknown Attribute FifoQueue."));
}

TEST_F(Queues, RefuseBadAttributes) {
  create("f.fifo");
  EXPECT_EQ(refusal_to_set("DelaySeconds", "901"),
            "InvalidAttributeValue: Invalid value for the parameter DelaySeconds.");
  EXPECT_THAT(refusal_to_set("QueueArn", "x"), EndsWith("Unknown Attribute QueueArn."));
  EXPECT_THAT(refusal_to_set("DeduplicationScope", "queue"), EndsWith("only when FifoQueue is set to true."));
  EXPECT_THAT(refusal_to_set("FifoQueue", "false", "f.fifo"), EndsWith("Modifying queue type is not supported."));
  EXPECT_THAT(refusal_to_set("FifoThroughputLimit", "perMessageGroupId", "f.fifo"),
              StartsWith("InvalidAttributeValue"));
  EXPECT_THAT(refusal_to_set("Policy", "{"), StartsWith("InvalidAttributeValue"));
  for (const std::string& policy :
       Texts{"[]", R"({"maxReceiveCount":1})", redrive_to("q", 0), redrive_to("none", 1), redrive_to("f.fifo", 1)}) {
    EXPECT_THAT(refusal_to_set("RedrivePolicy", policy), StartsWith("InvalidParameterValue")) << policy;
  }
}

TEST_F(Queues, HaveOneKindOfEncryption) {
  set({{"KmsMasterKeyId", "key"}});
  EXPECT_EQ(attributes_of("q").at("KmsDataKeyReusePeriodSeconds"), "300");
  set({{"KmsMasterKeyId", ""}});
  EXPECT_EQ(attributes_of("q").size(), 12U);
  EXPECT_EQ(attributes_of("q").at("SqsManagedSseEnabled"), "false");
}

TEST_F(Queues, TakeDeadLettersOnlyFromAllowedSources) {
  set({{"RedriveAllowPolicy", R"({"redrivePermission":"byQueue","sourceQueueArns":[")" + arn("a") + R"("]})"}});
  create("a", {{"RedrivePolicy", R"({ "maxReceiveCount": "3", "deadLetterTargetArn": ")" + arn("q") + R"(" })"}});
  EXPECT_EQ(attributes_of("a").at("RedrivePolicy"), redrive_to("q", 3));
  EXPECT_THAT(refusal(broker->create_queue({"b", {{"RedrivePolicy", redrive_to("q", 3)}}})), HasSubstr("not allow"));
  EXPECT_THAT(run(broker->list_dead_letter_source_queues({"q"})).queue_urls, testing::ElementsAre(EndsWith("/a")));
}

TEST_F(Queues, PermissionsWriteThePolicy) {
  const AddPermissionRequest request{"q", "label", {"111122223333"}, {"SendMessage", "ReceiveMessage"}};
  run(broker->add_permission(request));
  EXPECT_EQ(
      attributes_of("q").at("Policy"),
      R"({"Version":"2008-10-17","Id":"arn:aws:sqs:us-east-1:000000000000:q/SQSDefaultPolicy","Statement":[)"
      R"({"Sid":"label","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111122223333:root"},)"
      R"("Action":["SQS:SendMessage","SQS:ReceiveMessage"],"Resource":"arn:aws:sqs:us-east-1:000000000000:q"}]})");
  EXPECT_THAT(refusal(broker->add_permission(request)), EndsWith("Already exists."));
  run(broker->remove_permission("q", "label"));
  EXPECT_FALSE(attributes_of("q").contains("Policy"));
  EXPECT_THAT(refusal(broker->remove_permission("q", "label")), EndsWith("can't find label."));
}

TEST_F(Queues, KeepTags) {
  run(broker->tag_queue("q", {{"a", "1"}, {"A", "2"}, {"b", ""}}));
  run(broker->tag_queue("q", {{"a", "3"}}));
  run(broker->untag_queue("q", {"b", "missing"}));
  EXPECT_THAT(refusal(broker->tag_queue("q", {{"aa", "x"}, {"aws:a", "x"}})), StartsWith("InvalidParameterValue"));
  EXPECT_EQ(run(broker->list_queue_tags("q")), (sqs::StringMap{{"a", "3"}, {"A", "2"}}));
}

TEST_F(Queues, PageOnlyWhenAskedTo) {
  for (int i = 1000; i <= 2000; ++i) create("p" + std::to_string(i));
  const sqs::QueuePage unpaged = run(broker->list_queues({"p"}));
  EXPECT_EQ(unpaged.queue_urls.size(), 1000U);
  EXPECT_FALSE(unpaged.next_token);
  const sqs::QueuePage first = run(broker->list_queues({"p", 1000}));
  const sqs::QueuePage second = run(broker->list_queues({"p", 1, first.next_token}));
  EXPECT_THAT(second.queue_urls, testing::ElementsAre(EndsWith("/p2000")));
  EXPECT_FALSE(second.next_token);
}

TEST_F(Queues, WaitAfterAPurgeOrADeletionOnlyWhenStrict) {
  for (int i = 0; i < 2; ++i) run(broker->purge_queue("q"));
  broker.emplace(loop, BrokerOptions{.strict = true});
  create("q");
  run(broker->purge_queue("q"));
  EXPECT_THAT(refusal(broker->purge_queue("q")), EndsWith("operation on q is allowed every 60 seconds."));
  run(broker->delete_queue("q"));
  loop.run_for(59s);
  EXPECT_THAT(refusal(broker->create_queue({"q"})), HasSubstr("QueueDeletedRecently"));
  loop.run_for(1s);
  create("q");
}

}  // namespace
}  // namespace millrace::broker
