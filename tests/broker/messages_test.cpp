#include "base/virtual_loop.hpp"
#include "client.hpp"
#include "sqs/validation.hpp"

namespace millrace::broker {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Messaging : public Client<VirtualLoop> {
 protected:
  Messaging() {
    broker.emplace(loop, BrokerOptions{});
    create("q");
    create("f.fifo");
  }

  Task<> poll(std::string queue, Texts& into) {
    for (sqs::ReceivedMessage& message : co_await broker->receive({.queue_url = queue, .wait_seconds = 20})) {
      into.push_back(std::move(message.body));
    }
  }
};

TEST_F(Messaging, CarriesBodyAttributesAndDigests) {
  const sqs::MessageAttributes attributes{
      {"General", {"String", "Kenobi"}}, {"Hello", {"String", "There"}}, {"Help.Me", {"String", "Me"}}};
  const sqs::SendReceipt sent = run(broker->send_message(
      "http://other:1/1/q/",
      {.body = "msg", .attributes = attributes, .system_attributes = {{"AWSTraceHeader", {"String", "Root=1"}}}}));
  EXPECT_EQ(sent.md5_of_body, "6e2baaf3b97dbeef01c0043275f9a0e7");
  EXPECT_EQ(sent.md5_of_attributes, "4c360f3fdafd970e05fae2f149d997f5");

  const sqs::ReceivedMessage all = receive("q", 1, 0).at(0);
  EXPECT_EQ(all.message_id, sent.message_id);
  EXPECT_EQ(all.md5_of_body, sent.md5_of_body);
  EXPECT_EQ(all.attributes, attributes);
  EXPECT_EQ(all.system.trace_header, "Root=1");
  EXPECT_EQ(all.system.sequence_number, "");

  const sqs::ReceivedMessage some = run(broker->receive({.queue_url = "q", .attribute_names = {"Hel.*"}})).at(0);
  EXPECT_EQ(some.attributes.size(), 2U);
  EXPECT_EQ(some.md5_of_attributes, sqs::md5_of_attributes(some.attributes));
  EXPECT_FALSE(some.system.receive_count);
}

TEST_F(Messaging, FailsEntriesAloneAndBatchesWhole) {
  run(broker->set_queue_attributes("q", {{"MaximumMessageSize", "1024"}}));
  const std::vector<sqs::OutgoingMessage> batch{{std::string(1024, 'a')}, {std::string(1025, 'a')}, {"a\x01"}};
  const std::vector<sqs::SendOutcome> outcomes = run(broker->send("q", batch));
  EXPECT_FALSE(outcomes[0].failure);
  EXPECT_EQ(outcomes[1].failure->error.message,
            "One or more parameters cannot be validated. Reason: Message must be shorter than 1024 bytes.");
  EXPECT_EQ(outcomes[2].failure->error.aws_code, "InvalidMessageContents");
  EXPECT_THAT(refusal(broker->send_message("q", batch[1])), HasSubstr("parameters are invalid"));
  EXPECT_EQ(depth("q").total(), 1U);

  EXPECT_THAT(refusal(broker->send("q", {})), EndsWith("one SendMessageBatchRequestEntry in the request."));
  EXPECT_THAT(refusal(broker->send("q", std::vector(11, batch[0]))), EndsWith("You have sent 11."));
  EXPECT_THAT(refusal(broker->send("q", std::vector<sqs::OutgoingMessage>(2, {std::string(600'000, 'a')}))),
              EndsWith("You have sent 1200000 bytes."));
  EXPECT_THAT(refusal(broker->send("f.fifo", batch)), StartsWith("InvalidParameterValue: The request must contain"));
  EXPECT_THAT(refusal(broker->send_message("f.fifo", batch[0])), StartsWith("MissingParameter"));
}

TEST_F(Messaging, AStandardHandleIsNoLock) {
  send("q", "a");
  const sqs::ReceivedMessage first = receive("q", 1, 1).at(0);
  loop.run_for(1s);
  const sqs::ReceivedMessage second = receive("q").at(0);
  EXPECT_NE(first.receipt_handle, second.receipt_handle);
  EXPECT_EQ(second.system.receive_count, 2);
  EXPECT_EQ(second.system.first_received_at, first.system.first_received_at);

  hide("q", first, 0);
  EXPECT_EQ(depth("q"), (Depth{1, 0, 0}));
  EXPECT_THAT(refusal(broker->delete_message("f.fifo", first.receipt_handle)), StartsWith("ReceiptHandleIsInvalid"));
  EXPECT_THAT(refusal(broker->delete_message("q", "garbage")), StartsWith("ReceiptHandleIsInvalid"));
  loop.run_for(1s);
  EXPECT_THAT(refusal(broker->change_message_visibility("q", {second.receipt_handle, 43'200})), HasSubstr("Total"));
  remove("q", first);
  remove("q", second);
  EXPECT_EQ(depth("q").total(), 0U);
  EXPECT_THAT(refusal(broker->change_message_visibility("q", {first.receipt_handle, 5})), HasSubstr("does not exist"));
}

TEST_F(Messaging, APollEndsWhenADelayOrATimeoutDoes) {
  run(broker->send_message("q", {.body = "a", .delay_seconds = 3}));
  const Time start = loop.now();
  EXPECT_EQ(receive("q", 1, 5, 20).size(), 1U);
  EXPECT_EQ(loop.now() - start, 3s);
  EXPECT_EQ(receive("q", 1, 60, 20).size(), 1U);
  EXPECT_EQ(loop.now() - start, 8s);
  EXPECT_TRUE(receive("q", 1, 60, 20).empty());
  EXPECT_EQ(loop.now() - start, 28s);
}

TEST_F(Messaging, EachMessageEndsOneOfManyPolls) {
  Texts received;
  TaskGroup polls(loop);
  for (int i = 0; i < 10'000; ++i) polls.spawn(poll("q", received));
  run(broker->send("q", std::vector<sqs::OutgoingMessage>{{"a"}, {"b"}, {"c"}}));
  loop.run_for(1s);
  EXPECT_EQ(received, (Texts{"a", "b", "c"}));
  EXPECT_EQ(broker->summaries().at(1).waiting_polls, 9997U);
  broker->end_long_polls();
  loop.run_for(1ms);
  EXPECT_EQ(polls.size(), 0U);
}

TEST_F(Messaging, APollCancelledAsItWakesPassesItsTurnOn) {
  Texts received;
  TaskGroup cancelled(loop);
  TaskGroup kept(loop);
  cancelled.spawn(poll("q", received));
  kept.spawn(poll("q", received));
  const sqs::OutgoingMessage message{"a"};
  Task<sqs::SendReceipt> sending = broker->send_message("q", message);
  sending.start();
  cancelled.cancel();
  loop.run_for(1ms);
  EXPECT_EQ(received, Texts{"a"});
}

TEST_F(Messaging, APollTakesNothingFromAQueueMadeAgain) {
  Texts received;
  TaskGroup polls(loop);
  polls.spawn(poll("q", received));
  run(broker->delete_queue("q"));
  create("q");
  send("q", "a");
  run(polls.join());
  EXPECT_TRUE(received.empty());
}

TEST_F(Messaging, LoweringTheRetentionDropsEvenWhatIsInFlight) {
  send("q", "a");
  const sqs::ReceivedMessage held = receive("q", 1, 600).at(0);
  loop.run_for(61s);
  send("q", "b");
  run(broker->set_queue_attributes("q", {{"MessageRetentionPeriod", "60"}}));
  EXPECT_EQ(depth("q"), (Depth{1, 0, 0}));
  remove("q", held);
}

TEST_F(Messaging, FifoLocksAGroupAndExpiresHandles) {
  for (const std::string body : {"a1", "b1", "a2", "a3"}) send("f.fifo", body, body.substr(0, 1));
  const Messages run_of_a = receive("f.fifo", 2);
  EXPECT_EQ(bodies(run_of_a), (Texts{"a1", "a2"}));
  EXPECT_LT(run_of_a[0].system.sequence_number, run_of_a[1].system.sequence_number);
  remove("f.fifo", run_of_a[0]);
  EXPECT_EQ(bodies(receive("f.fifo", 10, 600)), Texts{"b1"});
  loop.run_for(30s);
  EXPECT_THAT(refusal(broker->delete_message("f.fifo", run_of_a[1].receipt_handle)), EndsWith("has expired."));
  EXPECT_EQ(bodies(receive("f.fifo")), (Texts{"a2", "a3"}));
}

TEST_F(Messaging, FifoDropsRepeatsForFiveMinutes) {
  const sqs::SendReceipt first = send("f.fifo", "a", "g");
  const sqs::ReceivedMessage message = receive("f.fifo").at(0);
  EXPECT_EQ(message.system.dedup_id, "ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb");
  remove("f.fifo", message);
  loop.run_for(299s);
  const sqs::SendReceipt repeat =
      run(broker->send_message("f.fifo", {.body = "b", .group_id = "h", .dedup_id = message.system.dedup_id}));
  EXPECT_EQ(repeat.message_id, first.message_id);
  EXPECT_EQ(repeat.sequence_number, first.sequence_number);
  EXPECT_NE(repeat.md5_of_body, first.md5_of_body);
  EXPECT_EQ(depth("f.fifo").total(), 0U);
  loop.run_for(1s);
  const std::string second_id = send("f.fifo", "a", "g").message_id;
  EXPECT_NE(second_id, first.message_id);
  run(broker->purge_queue("f.fifo"));
  EXPECT_NE(send("f.fifo", "a", "g").message_id, second_id);
}

TEST_F(Messaging, ANewDedupScopeTakesAMinute) {
  run(broker->set_queue_attributes("f.fifo", {{"DeduplicationScope", "messageGroup"}}));
  for (const char* group : {"g", "h"}) send("f.fifo", "a", group);
  EXPECT_EQ(depth("f.fifo").total(), 1U);
  loop.run_for(60s);
  for (const char* group : {"g", "h", "g"}) send("f.fifo", "b", group);
  send("f.fifo", "a", "g");
  EXPECT_EQ(depth("f.fifo").total(), 3U);
}

TEST_F(Messaging, ADedupScopeThatIsTakenBackNeverApplies) {
  for (const char* scope : {"messageGroup", "queue"}) {
    run(broker->set_queue_attributes("f.fifo", {{"DeduplicationScope", scope}}));
  }
  for (const char* group : {"g", "h"}) send("f.fifo", "a", group);
  EXPECT_EQ(depth("f.fifo").total(), 1U);
}

TEST_F(Messaging, FifoRepeatsAnAttemptUntilItIsTouched) {
  send("f.fifo", "a", "g");
  const sqs::ReceiveRequest request{.queue_url = "f.fifo", .attempt_id = "try"};
  const Messages first = run(broker->receive(request));
  for (int repeat = 0; repeat < 2; ++repeat) {
    loop.run_for(20s);
    EXPECT_EQ(handles(run(broker->receive(request))), handles(first));
  }
  hide("f.fifo", first.at(0), 30);
  EXPECT_TRUE(run(broker->receive(request)).empty());
}

TEST_F(Messaging, AFifoQueuesDelayReachesStoredMessages) {
  run(broker->set_queue_attributes("f.fifo", {{"DelaySeconds", "100"}}));
  run(broker->send_message("f.fifo", {.body = "a", .delay_seconds = 0, .group_id = "g"}));
  loop.run_for(10s);
  EXPECT_EQ(depth("f.fifo"), (Depth{0, 0, 1}));
  run(broker->set_queue_attributes("f.fifo", {{"DelaySeconds", "5"}}));
  EXPECT_EQ(depth("f.fifo"), (Depth{1, 0, 0}));
}

TEST_F(Messaging, QuietTenantsOvertakeANoisyOneUntilItIdles) {
  for (int i = 0; i < 50; ++i) send("q", "noisy", "big");
  send("q", "quiet", "small");
  send("q", "unlabelled");
  for (int i = 0; i < 3; ++i) EXPECT_EQ(bodies(receive("q")), Texts(10, "noisy"));
  EXPECT_EQ(bodies(receive("q", 3)), (Texts{"quiet", "unlabelled", "noisy"}));
  loop.run_for(30s);
  EXPECT_EQ(depth("q").in_flight, 0U);
  loop.run_for(5min);
  EXPECT_EQ(bodies(receive("q", 1)), Texts{"noisy"});
}

TEST_F(Messaging, ADeadLetterKeepsItsIdCountAndAge) {
  create("source", {{"RedrivePolicy", redrive_to("q", 1)}});
  run(broker->set_queue_attributes("q", {{"MessageRetentionPeriod", "60"}}));
  const sqs::SendReceipt sent = send("source", "a");
  receive("source");
  loop.run_for(40s);
  send("q", "younger");
  EXPECT_TRUE(receive("source").empty());
  const sqs::ReceivedMessage dead = receive("q").at(1);
  EXPECT_EQ(dead.message_id, sent.message_id);
  EXPECT_EQ(dead.system.receive_count, 2);
  EXPECT_EQ(dead.system.dead_letter_source_arn, arn("source"));
  loop.run_for(20s);
  EXPECT_EQ(depth("q").total(), 1U);
}

TEST_F(Messaging, AFifoReceiveGoesOnPastADeadLetter) {
  create("source.fifo", {{"RedrivePolicy", redrive_to("f.fifo", 1)}});
  const sqs::SendReceipt sent = send("source.fifo", "a", "g");
  send("source.fifo", "b", "g");
  receive("source.fifo", 1, 0);
  EXPECT_EQ(bodies(receive("source.fifo")), Texts{"b"});
  EXPECT_EQ(receive("f.fifo").at(0).system.dedup_id, sent.message_id);
}

TEST_F(Messaging, AQueueThatIsItsOwnDeadLetterQueueStillDelivers) {
  run(broker->set_queue_attributes("q", {{"RedrivePolicy", redrive_to("q", 1)}}));
  send("q", "a");
  for (int i = 0; i < 3; ++i) EXPECT_EQ(bodies(receive("q", 10, 0)), Texts{"a"});
}

TEST_F(Messaging, AMoveTaskSendsDeadLettersHomeAtItsRate) {
  EXPECT_THAT(refusal(broker->start_message_move_task({arn("q")})), EndsWith("as a Dead Letter Queue."));
  create("source", {{"RedrivePolicy", redrive_to("q", 1)}});
  const sqs::SendReceipt first = send("source", "a");
  for (const char* body : {"b", "c", "d"}) send("source", body);
  receive("source", 10, 0);
  receive("source");

  const std::string handle = run(broker->start_message_move_task({.source_arn = arn("q"), .max_per_second = 1}));
  EXPECT_THAT(refusal(broker->start_message_move_task({arn("q")})), HasSubstr("already a task running"));
  loop.run_for(2500ms);
  EXPECT_EQ(latest_task("q").task_handle, handle);
  EXPECT_EQ(run(broker->cancel_message_move_task(handle)), 2);
  loop.run_for(1s);
  EXPECT_EQ(latest_task("q").status, "CANCELLED");
  EXPECT_THAT(refusal(broker->cancel_message_move_task(handle)), EndsWith("Only active tasks can be cancelled."));
  EXPECT_THAT(refusal(broker->cancel_message_move_task("foobared")), EndsWith("TaskHandle is invalid."));

  run(broker->start_message_move_task({arn("q")}));
  loop.run_for(1ms);
  EXPECT_EQ(latest_task("q").status, "COMPLETED");
  const Messages back = receive("source");
  EXPECT_EQ(bodies(back), (Texts{"a", "b", "c", "d"}));
  EXPECT_NE(back.at(0).message_id, first.message_id);
  EXPECT_EQ(back.at(0).system.receive_count, 1);
  EXPECT_EQ(back.at(0).system.dead_letter_source_arn, "");
}

TEST_F(Messaging, AMoveTaskFailsWithItsDestinationAndLosesNothing) {
  create("source", {{"RedrivePolicy", redrive_to("q", 1)}});
  for (const char* body : {"a", "b"}) send("q", body);
  run(broker->start_message_move_task({arn("q"), arn("source"), 1}));
  loop.run_for(1500ms);
  run(broker->delete_queue("source"));
  loop.run_for(1s);
  EXPECT_EQ(latest_task("q").failure_reason, "AWS.SimpleQueueService.NonExistentQueue");
  EXPECT_EQ(bodies(receive("q")), Texts{"b"});
}

TEST_F(Messaging, PeekingPagesThroughAllAndChangesNothing) {
  create("other");
  send("q", "a");
  receive("q");
  run(broker->send_message("q", {.body = "b", .delay_seconds = 60}));
  send("q", "c");
  loop.run_for(5s);
  const PeekPage first = broker->peek({.queue_url = "q", .limit = 2});
  EXPECT_EQ(first.messages.at(0).state, MessageState::in_flight);
  EXPECT_EQ(first.messages.at(1).state, MessageState::delayed);
  const PeekPage second = broker->peek({.queue_url = "q", .from = first.next.value()});
  EXPECT_EQ(second.messages.at(0).message.system.receive_count, 0);
  EXPECT_FALSE(second.next);
  EXPECT_EQ(broker->summaries().at(2).depth, (Depth{1, 1, 1}));
  EXPECT_EQ(broker->summaries().at(2).oldest_age, 5s);

  EXPECT_EQ(run(broker->remove_peeked("q", {first.messages[0].position, 999})), 1U);
  EXPECT_EQ(run(broker->redrive_peeked("q", {second.messages[0].position, first.messages[1].position}, "other")), 2U);
  EXPECT_EQ(bodies(receive("other")), (Texts{"b", "c"}));
  EXPECT_EQ(depth("q").total(), 0U);
}

TEST(Validation, FindsTheFirstForbiddenCharacter) {
  const std::string clean = std::string(130, 'a') + "\t\r\n\xF0\x9F\x98\x80\xEF\xBF\xBD" + std::string(70, 'b');
  EXPECT_FALSE(sqs::find_forbidden_character(clean));
  for (const char* bad : {"\x01", "\xEF\xBF\xBF", "\xED\xA0\x80", "\xC0\xA0", "\xF4\x90\x80\x80", "\x80", "\xE2\x9C"}) {
    EXPECT_EQ(sqs::find_forbidden_character(std::string(clean).append(bad).append(clean)), clean.size());
  }
}

TEST(Validation, JudgesAttributes) {
  const auto accepts = [](const std::string& name, const std::string& type, const std::string& value) {
    return !sqs::check_message({.body = "a", .attributes = {{name, {type, value}}}}, {});
  };
  for (const char* name : {"a.b-c_1", "attr.1øßä", "AWSome"}) EXPECT_TRUE(accepts(name, "String.x", "v")) << name;
  for (const char* name : {"", ".a", "a.", "a..b", "aWs.a", "Amazon.a", "a§", "a!"}) {
    EXPECT_FALSE(accepts(name, "String", "v")) << name;
  }
  for (const char* number : {"0", "-1.5", "+007", "1e126", ".5"}) EXPECT_TRUE(accepts("n", "Number", number)) << number;
  for (const char* number : {"x", "nan", "1e127", "--1", "1 "}) EXPECT_FALSE(accepts("n", "Number", number)) << number;
  EXPECT_FALSE(accepts("n", "Number", std::string(39, '1')));
  EXPECT_FALSE(accepts("n", "Stringy", "v"));
  EXPECT_TRUE(accepts("n", "Binary", "\x01"));
}

TEST(Validation, TheDiscreetWordingQuotesNothing) {
  for (const sqs::OutgoingMessage& message : std::vector<sqs::OutgoingMessage>{
           {.body = "secret\x01"},
           {.body = "a", .attributes = {{"secret", {"Number", "secret"}}}},
           {.body = "a", .group_id = "secret id"},
           {.body = "a", .dedup_id = "secret"},
       }) {
    const Error error = sqs::check_message(message, {}).value();
    EXPECT_THAT(error.describe(), Not(HasSubstr("secret")));
    EXPECT_EQ(error.aws_code, sqs::check_message(message, {.wording = sqs::Wording::aws})->aws_code);
  }
}

}  // namespace
}  // namespace millrace::broker
