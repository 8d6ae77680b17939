#include "base/digest.hpp"
#include "broker_http/caller.hpp"

/// What SQS has been recorded doing, as an SDK sees it.
namespace millrace::broker {
namespace {

class Behaviour : public Caller {
 protected:
  /// `source`, which gives up on a message after one receive, and `dead`, which then holds `count` of them.
  void make_dead_letters(int count) {
    create("dead");
    create("source", "'RedrivePolicy':'{`deadLetterTargetArn`:`" + arn("dead") + "`,`maxReceiveCount`:1}'");
    for (int index = 0; index < count; ++index) {
      on("source", "SendMessage", fmt::format("'MessageBody':'{}'", index));
      receive("source", 1, "'VisibilityTimeout':0");
      EXPECT_EQ(bodies(receive("source")), "");
    }
  }
  Reply move_tasks() { return call("ListMessageMoveTasks", "'SourceArn':'" + arn("dead") + "'"); }
  Reply start_move(const std::string& members) {
    return call("StartMessageMoveTask", "'SourceArn':'" + arn("dead") + "'" + members);
  }
  Reply cancel_move(const std::string& task) { return call("CancelMessageMoveTask", "'TaskHandle':'" + task + "'"); }
  std::size_t attribute_count(std::string_view queue) {
    return Value::from_json(on(queue, "GetQueueAttributes", "'AttributeNames':['All']").at("Attributes"))
        .members()
        .size();
  }
};

TEST_F(Behaviour, ANewQueueHasTheDefaults) {
  create("q");
  create("f.fifo", "'FifoQueue':'true'");
  EXPECT_EQ(attribute_count("q"), 12U);
  EXPECT_EQ(attribute_count("f.fifo"), 16U);
  EXPECT_EQ(attribute("q", "MaximumMessageSize"), "1048576");
  EXPECT_EQ(attribute("q", "SqsManagedSseEnabled"), "true");
  EXPECT_EQ(attribute("q", "CreatedTimestamp").size(), 10U);
  EXPECT_EQ(attribute("f.fifo", "FifoThroughputLimit"), "perQueue");
}

TEST_F(Behaviour, AnEmptyStringRemovesAnAttribute) {
  create("q", "'KmsMasterKeyId':'key','Policy':'{ `Statement` : [ {`Effect`:`Allow`} ] }'");
  EXPECT_EQ(attribute("q", "Policy"), R"({"Statement":[{"Effect":"Allow"}]})");
  EXPECT_EQ(attribute("q", "KmsDataKeyReusePeriodSeconds"), "300");
  on("q", "SetQueueAttributes",
     "'Attributes':{'KmsMasterKeyId':'','KmsDataKeyReusePeriodSeconds':'300','Policy':'','RedrivePolicy':''}");
  EXPECT_EQ(attribute_count("q"), 12U);
  EXPECT_EQ(attribute("q", "SqsManagedSseEnabled"), "false");
}

TEST_F(Behaviour, APolicyLosesOnlyItsWhiteSpace) {
  create("q", "'Policy':'{ `Sid` : `a b`, `Condition` : {`NumericLessThan` : {`s3:TlsVersion` : 1.2}} }'");
  EXPECT_EQ(attribute("q", "Policy"), R"({"Sid":"a b","Condition":{"NumericLessThan":{"s3:TlsVersion":1.2}}})");
}

TEST_F(Behaviour, ListingsPageOnlyWhenAsked) {
  for (const char* name : {"b", "a2", "a1", "a3"}) create(name);
  const Reply first = call("ListQueues", "'QueueNamePrefix':'a','MaxResults':2");
  EXPECT_EQ(first.at("QueueUrls.1"), "http://localhost:9324/000000000000/a2");
  EXPECT_EQ(call("ListQueues", "'QueueNamePrefix':'a','MaxResults':2,'NextToken':'" + first.at("NextToken") + "'").body,
            R"({"QueueUrls":["http://localhost:9324/000000000000/a3"]})");
  EXPECT_EQ(call("ListQueues").at("NextToken"), "(none)");
}

TEST_F(Behaviour, TagsAndPermissionsReadBack) {
  call("CreateQueue", "'QueueName':'q','tags':{'a':'1','A':'2'}");
  on("q", "TagQueue", "'Tags':{'a':'','b':'3'}");
  on("q", "UntagQueue", "'TagKeys':['b','missing']");
  EXPECT_EQ(on("q", "ListQueueTags").body, R"({"Tags":{"A":"2","a":""}})");

  on("q", "AddPermission", "'Label':'l','AWSAccountIds':['111111111111','222222222222'],'Actions':['ReceiveMessage']");
  EXPECT_EQ(attribute("q", "Policy"),
            R"({"Version":"2008-10-17","Id":")" + arn("q") +
                R"(/SQSDefaultPolicy","Statement":[{"Sid":"l","Effect":"Allow","Principal":{"AWS":[)"
                R"("arn:aws:iam::111111111111:root","arn:aws:iam::222222222222:root"]},)"
                R"("Action":"SQS:ReceiveMessage","Resource":")" +
                arn("q") + R"("}]})");
  on("q", "RemovePermission", "'Label':'l'");
  EXPECT_EQ(attribute("q", "Policy"), "(none)");
}

TEST_F(Behaviour, TheDigestCoversOnlyTheAttributesThatWereAskedFor) {
  create("q", "'VisibilityTimeout':'0'");
  const std::string all = "4c360f3fdafd970e05fae2f149d997f5";
  const Reply sent = on("q", "SendMessage",
                        "'MessageBody':'msg','MessageAttributes':{'Help.Me':{'DataType':'String','StringValue':'Me'},"
                        "'Hello':{'DataType':'String','StringValue':'There'},"
                        "'General':{'DataType':'String','StringValue':'Kenobi'}}");
  EXPECT_EQ(sent.at("MD5OfMessageAttributes"), all);
  for (const auto& [names, digest] : sqs::StringMap{{"", "(none)"},
                                                    {"'All'", all},
                                                    {"'*'", all},
                                                    {"'.*'", all},
                                                    {"'Foo','Help','AWS.','..foo'", "(none)"},
                                                    {"'Foo','Hello'", "a311262e065454b75da111d535b8dacd"},
                                                    {"'Hel.*'", "83fee93c1bcd8b9a5a923ffacdc636c7"}}) {
    const Reply reply = on("q", "ReceiveMessage", "'MessageAttributeNames':[" + names + "]");
    EXPECT_EQ(reply.at("Messages.0.MD5OfBody"), "6e2baaf3b97dbeef01c0043275f9a0e7");
    EXPECT_EQ(reply.at("Messages.0.MD5OfMessageAttributes"), digest) << names;
    EXPECT_EQ(reply.at("Messages.0.Attributes"), "(none)");
  }
  const Reply both =
      on("q", "ReceiveMessage",
         "'AttributeNames':['SenderId','SequenceNumber'],'MessageSystemAttributeNames':['SentTimestamp']");
  EXPECT_EQ(Value::from_json(both.at("Messages.0.Attributes")).members().size(), 2U);
}

TEST_F(Behaviour, AnOldStandardHandleActsOnTheCurrentDelivery) {
  create("q");
  on("q", "SendMessage", "'MessageBody':'x'");
  const std::string old = handle(receive("q"));
  loop.run_for(31s);
  EXPECT_NE(handle(receive("q")), old);
  on("q", "ChangeMessageVisibility", old + ",'VisibilityTimeout':0");
  EXPECT_EQ(receive("q").at("Messages.0.Attributes.ApproximateReceiveCount"), "3");
  on("q", "DeleteMessage", old);
  EXPECT_EQ(attribute("q", "ApproximateNumberOfMessagesNotVisible"), "0");
}

TEST_F(Behaviour, AServedGroupGoesBehindThoseStillWaiting) {
  fill_fifo("f.fifo", {"a1", "b1", "b2", "c1", "a2"});
  EXPECT_EQ(bodies(receive("f.fifo", 3, "'VisibilityTimeout':0")), "a1 a2 b1");
  EXPECT_EQ(bodies(receive("f.fifo")), "c1 a1 a2 b1 b2");
}

TEST_F(Behaviour, AGroupIsServedUpToItsFirstHiddenMessage) {
  fill_fifo("f.fifo", {"a1", "a2", "a3", "b1"});
  const Reply held = receive("f.fifo", 2);
  EXPECT_EQ(attribute("f.fifo", "ApproximateNumberOfMessages"), "2");
  on("f.fifo", "ChangeMessageVisibility", handle(held, 0) + ",'VisibilityTimeout':0");
  const Reply again = receive("f.fifo");
  EXPECT_EQ(bodies(again), "b1 a1");
  on("f.fifo", "DeleteMessage", handle(again, 1));
  EXPECT_EQ(bodies(receive("f.fifo")), "");
  on("f.fifo", "DeleteMessage", handle(held, 1));
  EXPECT_EQ(bodies(receive("f.fifo")), "a3");
}

TEST_F(Behaviour, ARepeatIsAcceptedAndNotDeliveredForFiveMinutes) {
  fill_fifo("f.fifo", {"d1"});
  const Reply first = receive("f.fifo");
  EXPECT_EQ(first.at("Messages.0.Attributes.MessageDeduplicationId"), to_hex(sha256("d1")));
  on("f.fifo", "DeleteMessage", handle(first));
  // A live queue keeps the scope that it was made with.
  on("f.fifo", "SetQueueAttributes", "'Attributes':{'DeduplicationScope':'messageGroup'}");
  const std::string repeat = "'MessageBody':'d1','MessageGroupId':'other'";
  EXPECT_EQ(on("f.fifo", "SendMessage", repeat).at("MessageId"), first.at("Messages.0.MessageId"));
  EXPECT_EQ(bodies(receive("f.fifo")), "");
  loop.run_for(301s);
  on("f.fifo", "SendMessage", repeat);
  EXPECT_EQ(bodies(receive("f.fifo")), "d1");
}

TEST_F(Behaviour, AnAttemptIdRepeatsItsReply) {
  fill_fifo("f.fifo", {"a1", "b1"});
  const std::string attempt = "'ReceiveRequestAttemptId':'try'";
  const std::string first = handle(receive("f.fifo", 1, attempt));
  EXPECT_EQ(handle(receive("f.fifo", 1, attempt)), first);
}

TEST_F(Behaviour, AFifoQueuesDelayOutlastsADelayOfZero) {
  create("f.fifo", "'FifoQueue':'true','DelaySeconds':'2'");
  on("f.fifo", "SendMessage", "'MessageBody':'x','MessageGroupId':'g','MessageDeduplicationId':'d','DelaySeconds':0");
  EXPECT_EQ(bodies(receive("f.fifo")), "");
  EXPECT_EQ(bodies(receive("f.fifo", 1, "'WaitTimeSeconds':3")), "x");
}

TEST_F(Behaviour, AStandardQueueKeepsAGroupIdAsALabel) {
  create("q");
  EXPECT_EQ(on("q", "SendMessage", "'MessageBody':'x','MessageGroupId':'t'").at("SequenceNumber"), "(none)");
  EXPECT_EQ(receive("q").at("Messages.0.Attributes.MessageGroupId"), "t");
}

TEST_F(Behaviour, MessagesInFlightExpireToo) {
  create("q", "'MessageRetentionPeriod':'60','VisibilityTimeout':'100'");
  on("q", "SendMessage", "'MessageBody':'x'");
  const std::string held = handle(receive("q"));
  loop.run_for(61s);
  EXPECT_EQ(attribute("q", "ApproximateNumberOfMessagesNotVisible"), "0");
  EXPECT_EQ(on("q", "DeleteMessage", held).outcome(), "200");
}

TEST_F(Behaviour, ADeadLetterKeepsItsCountAndAMoveMakesItNew) {
  make_dead_letters(1);
  EXPECT_EQ(on("dead", "ListDeadLetterSourceQueues").body,
            R"({"queueUrls":["http://localhost:9324/000000000000/source"]})");
  const Reply dead = receive("dead", 1, "'VisibilityTimeout':0");
  EXPECT_EQ(dead.at("Messages.0.Attributes.ApproximateReceiveCount"), "2");
  EXPECT_EQ(dead.at("Messages.0.Attributes.DeadLetterQueueSourceArn"), arn("source"));

  const std::string task = start_move("").at("TaskHandle");
  EXPECT_EQ(Value::from_json(from_base64(task).value()).member("sourceArn")->bytes(), arn("dead"));
  loop.run_for(5s);
  const Reply tasks = move_tasks();
  EXPECT_EQ(tasks.at("Results"), fmt::format(R"([{{"Status":"COMPLETED","SourceArn":"{}",)"
                                             R"("ApproximateNumberOfMessagesMoved":1,)"
                                             R"("ApproximateNumberOfMessagesToMove":1,"StartedTimestamp":{}}}])",
                                             arn("dead"), tasks.at("Results.0.StartedTimestamp")));
  const Reply back = receive("source");
  EXPECT_NE(back.at("Messages.0.MessageId"), dead.at("Messages.0.MessageId"));
  EXPECT_EQ(back.at("Messages.0.Attributes.ApproximateReceiveCount"), "1");
}

TEST_F(Behaviour, AMoveTaskIsPacedCancelledOrFailed) {
  make_dead_letters(10);
  create("elsewhere");
  const std::string slowly = ",'MaxNumberOfMessagesPerSecond':1,'DestinationArn':'" + arn("elsewhere") + "'";
  const std::string task = start_move(slowly).at("TaskHandle");
  loop.run_for(2500ms);
  EXPECT_EQ(move_tasks().at("Results.0.TaskHandle"), task);
  EXPECT_EQ(start_move("").at("message"),
            "There is already a task running. Only one active task is allowed for a source queue arn at a given time.");
  EXPECT_EQ(cancel_move(task).at("ApproximateNumberOfMessagesMoved"), "2");
  loop.run_for(2s);
  EXPECT_EQ(move_tasks().at("Results.0.Status"), "CANCELLED");
  EXPECT_EQ(cancel_move(task).at("message"), "Only active tasks can be cancelled.");

  start_move(slowly);
  on("elsewhere", "DeleteQueue");
  loop.run_for(2s);
  EXPECT_EQ(move_tasks().at("Results.0.FailureReason"), "AWS.SimpleQueueService.NonExistentQueue");
}

TEST_F(Behaviour, AMoveTaskNamesWhatIsMissing) {
  make_dead_letters(0);
  const auto task_of = [](std::string_view queue) {
    return to_base64(R"({"taskId":"10f57157-fc38-4da9-a113-4de7e12d05dd","sourceArn":")" + arn(queue) + "\"}");
  };
  const std::string missing = "404 ResourceNotFoundException: The resource that you specified for the ";
  EXPECT_EQ(start_move(",'DestinationArn':'" + arn("no") + "'").outcome(),
            missing + "DestinationArn parameter doesn't exist.");
  EXPECT_EQ(cancel_move(task_of("no")).outcome(), missing + "SourceArn parameter doesn't exist.");
  EXPECT_EQ(cancel_move(task_of("dead")).outcome(), "404 ResourceNotFoundException: Task does not exist.");
  EXPECT_EQ(cancel_move("foobared").outcome(), "400 InvalidParameterValue: Value for parameter TaskHandle is invalid.");
  EXPECT_EQ(call("StartMessageMoveTask", "'SourceArn':'" + arn("source") + "'").outcome(),
            "400 InvalidParameterValue: Source queue must be configured as a Dead Letter Queue.");
}

TEST_F(Behaviour, AnOpenPollWakesForAReleaseAndTakesNothingFromANewQueueOfItsName) {
  Broker lenient(loop, {});
  Endpoint served(loop, lenient, {});
  const auto ask = [&](std::string_view action, const std::string& members) {
    net::HttpRequest request = json_request(action, "'QueueName':'q','QueueUrl':'q'" + members);
    return Reply{block_on(loop, served.answer(request))};
  };
  const auto poll_during = [&](const std::function<void()>& change) {
    net::HttpRequest request = json_request("ReceiveMessage", "'QueueUrl':'q','WaitTimeSeconds':20");
    Task<net::HttpResponse> poll = served.answer(request);
    poll.start();
    change();
    loop.run_until([&] { return poll.done(); });
    return Reply{poll.await_resume()}.at("Messages.0.Body");
  };
  ask("CreateQueue", "");
  ask("SendMessage", ",'MessageBody':'old'");
  const std::string held = handle(ask("ReceiveMessage", ""));
  const Time start = loop.now();
  EXPECT_EQ(poll_during([&] { ask("ChangeMessageVisibility", ",'VisibilityTimeout':0," + held); }), "old");
  EXPECT_LT(loop.now() - start, 10ms);
  EXPECT_EQ(poll_during([&] {
              ask("DeleteQueue", "");
              ask("CreateQueue", "");
              ask("SendMessage", ",'MessageBody':'new'");
            }),
            "(none)");
}

}  // namespace
}  // namespace millrace::broker
