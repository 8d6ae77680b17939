#include "broker_http/caller.hpp"
#include "net/url.hpp"

namespace millrace::broker {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Protocol : public Caller {
 protected:
  Protocol() { create("q"); }

  Reply post_form(std::string target, std::string form) {
    return send({"POST", std::move(target), {{"Content-Type", "application/x-www-form-urlencoded"}}, std::move(form)});
  }

  static net::HttpRequest with_header(net::HttpRequest request, std::string_view name, std::string value) {
    std::erase_if(request.headers, [&](const auto& header) { return header.first == name; });
    request.headers.emplace_back(name, std::move(value));
    return request;
  }
};

TEST_F(Protocol, MoveTasksWorkOverQuery) {
  create("source", "'RedrivePolicy':'{`deadLetterTargetArn`:`" + arn("q") + "`,`maxReceiveCount`:1}'");
  on("q", "SendMessage", "'MessageBody':'x'");
  const std::string started =
      post_form("/", "Action=StartMessageMoveTask&MaxNumberOfMessagesPerSecond=1&SourceArn=" + arn("q") +
                         "&DestinationArn=" + arn("source"))
          .body;
  const std::string task = call("ListMessageMoveTasks", "'SourceArn':'" + arn("q") + "'").at("Results.0.TaskHandle");
  EXPECT_THAT(started, HasSubstr("<StartMessageMoveTaskResult><TaskHandle>" + task + "</TaskHandle>"));
  EXPECT_THAT(post_form("/", "Action=ListMessageMoveTasks&SourceArn=" + arn("q")).body,
              HasSubstr("<ListMessageMoveTasksResultEntry><TaskHandle>" + task + "</TaskHandle><Status>RUNNING<"));
  EXPECT_THAT(post_form("/", "Action=CancelMessageMoveTask&TaskHandle=" + net::percent_encode(task)).body,
              HasSubstr("<CancelMessageMoveTaskResult><ApproximateNumberOfMessagesMoved>0<"));
}

TEST_F(Protocol, JsonLeavesOutWhatIsEmpty) {
  const Reply empty = on("q", "ReceiveMessage");
  EXPECT_EQ(empty.body, "{}");
  EXPECT_EQ(empty.header("Content-Type"), "application/x-amz-json-1.0");
  EXPECT_EQ(empty.header("x-amzn-RequestId").size(), 36U);
  EXPECT_EQ(on("q", "ListQueueTags").body, "{}");
  EXPECT_EQ(on("q", "GetQueueAttributes").body, "{}");
  EXPECT_EQ(call("ListQueues", "'QueueNamePrefix':'z'").body, "{}");
  EXPECT_EQ(on("q", "SetQueueAttributes", "'Attributes':{'DelaySeconds':'1'}").body, "");
  EXPECT_EQ(on("q", "SendMessageBatch", "'Entries':[{'Id':'a','MessageBody':'x'}]").at("Failed"), "(none)");
}

TEST_F(Protocol, AJsonErrorHasBothOfItsNames) {
  const Reply reply = on("nowhere", "PurgeQueue");
  EXPECT_EQ(reply.status, 400);
  EXPECT_EQ(reply.header("x-amzn-query-error"), "AWS.SimpleQueueService.NonExistentQueue;Sender");
  EXPECT_EQ(reply.body,
            R"({"__type":"com.amazonaws.sqs#QueueDoesNotExist","message":"The specified queue does not exist."})");
  EXPECT_EQ(call("Frobnicate").at("__type"), "com.amazon.coral.service#UnknownOperationException");
  EXPECT_EQ(on("q", "ReceiveMessage", "'WaitTimeSeconds':'1'").at("__type"),
            "com.amazon.coral.service#SerializationException");
  EXPECT_EQ(call("PurgeQueue").outcome(), "400 MissingParameter: The request must contain the parameter QueueUrl.");
}

TEST_F(Protocol, JsonNeedsItsOwnContentType) {
  const auto under = [&](std::string type) {
    return send(with_header(json_request("ListQueues", "'a':'100%'"), "Content-Type", std::move(type)));
  };
  EXPECT_EQ(under("application/x-amz-json-1.0; charset=UTF-8").status, 200);
  EXPECT_EQ(under("application/x-amz-json-1.1").status, 404);
  EXPECT_THAT(under("").body, StartsWith("<UnknownOperationException/>"));
}

TEST_F(Protocol, AQueuesPathStandsInForItsUrl) {
  net::HttpRequest request = json_request("SendMessage", "'MessageBody':'json'");
  request.target = "/000000000000/q";
  EXPECT_EQ(send(request).status, 200);
  EXPECT_EQ(get("/000000000000/q/?Action=SendMessage&MessageBody=by+get").status, 200);
  EXPECT_EQ(post_form("/000000000000/q", "Action=SendMessage&MessageBody=by%20post&Version=2012-11-05").status, 200);
  EXPECT_EQ(post_form("/000000000000/other?Action=SendMessage", "QueueUrl=q&MessageBody=named").status, 200);
  EXPECT_EQ(bodies(receive("q")), "json by get by post named");
}

TEST_F(Protocol, QueryAtAQueuesPathRefusesWhatBelongsAtTheRoot) {
  for (const std::string action : {"CreateQueue", "ListQueues", "FooBar"}) {
    const Reply reply = get("/000000000000/q?Action=" + action);
    EXPECT_EQ(reply.status, 400);
    EXPECT_THAT(reply.body,
                HasSubstr("<Error><Type>Sender</Type><Code>InvalidAction</Code><Message>The action " + action +
                          " is not valid for this endpoint.</Message><Detail/></Error><RequestId>"));
  }
  EXPECT_THAT(get("/000000000000/other?Action=GetQueueUrl&QueueName=q").body,
              HasSubstr("<QueueUrl>http://localhost:9324/000000000000/q</QueueUrl>"));
  const Reply bare = get("/000000000000/q", {{"Accept", "application/json"}});
  EXPECT_EQ(bare.status, 404);
  EXPECT_THAT(bare.body, StartsWith("<UnknownOperationException/>"));
}

TEST_F(Protocol, QueryRepliesHaveAResultOnlyWhereTheActionHasOne) {
  EXPECT_THAT(get("/?Action=ReceiveMessage&QueueUrl=q").body, HasSubstr("<ReceiveMessageResult/><ResponseMetadata>"));
  EXPECT_THAT(get("/?Action=DeleteQueue&QueueUrl=q").body, HasSubstr(R"(2012-11-05/"><ResponseMetadata>)"));
  EXPECT_THAT(get("/?Action=DeleteQueue&QueueUrl=q").body,
              HasSubstr("does not exist for this wsdl version.</Message>"));
}

TEST_F(Protocol, QueryTakesANewQueuesTagsInEachSpelling) {
  post_form("/", "Action=CreateQueue&QueueName=t&Tag.1.Key=a&tags.entry.2.Key=b&Tags.member.3.Key=c");
  EXPECT_EQ(on("t", "ListQueueTags").body, R"({"Tags":{"a":"","b":"","c":""}})");
}

TEST_F(Protocol, QueryRefusesWhatItCannotRead) {
  for (const std::string rest : {"MessageBody=100%", "MessageBody=%FF", "MessageBody=x&DelaySeconds=soon"}) {
    EXPECT_THAT(post_form("/1/q", "Action=SendMessage&" + rest).body, HasSubstr("<Code>MalformedInput</Code>")) << rest;
  }
  EXPECT_THAT(post_form("/", std::string(20'000, '&')).body, HasSubstr("more than 10000 items"));
  EXPECT_THAT(get("/?Action=%01%3C").body, HasSubstr("The action \uFFFD&lt; is not"));
}

TEST_F(Protocol, QueryAnswersInJsonWhenAsked) {
  const net::Headers accept{{"Accept", "application/json"}};
  on("q", "SendMessage", "'MessageBody':'x'");
  EXPECT_EQ(get("/1/q?Action=ReceiveMessage", accept).at("ReceiveMessageResponse.ReceiveMessageResult.messages.0.Body"),
            "x");
  EXPECT_EQ(get("/1/q?Action=GetQueueAttributes&AttributeName.1=DelaySeconds", accept)
                .at("GetQueueAttributesResponse.GetQueueAttributesResult.Attributes"),
            R"([{"Name":"DelaySeconds","Value":"0"}])");
  EXPECT_EQ(get("/1/q?Action=ListQueues", accept).at("Error.Code"), "InvalidAction");
}

TEST_F(Protocol, QueueUrlsUseTheCallersHostAndAllNameOneQueue) {
  const auto url_for = [&](std::string host) {
    return send(with_header(json_request("GetQueueUrl", "'QueueName':'q'"), "Host", std::move(host))).at("QueueUrl");
  };
  EXPECT_EQ(url_for("broker:9324"), "http://broker:9324/000000000000/q");
  EXPECT_EQ(url_for("[::1]:19324"), "http://[::1]:19324/000000000000/q");
  EXPECT_EQ(url_for("a/b@c"), "http://127.0.0.1:9324/000000000000/q");
  EXPECT_EQ(send(with_header(json_request("ListQueues", ""), "X-Forwarded-Proto", "https")).at("QueueUrls.0"),
            "https://localhost:9324/000000000000/q");
  call("SendMessage", "'QueueUrl':'http://broker:9324/000000000000/q','MessageBody':'x'");
  EXPECT_EQ(bodies(receive("q")), "x");
}

TEST_F(Protocol, TheTraceHeaderReachesMessagesThatHaveNone) {
  const std::string own = "'MessageSystemAttributes':{'AWSTraceHeader':{'DataType':'String','StringValue':'Root=own'}}";
  const std::string members =
      "'QueueUrl':'q','Entries':[{'Id':'a','MessageBody':'a'},{'Id':'b','MessageBody':'b'," + own + "}]";
  const Reply sent = send(with_header(json_request("SendMessageBatch", members), "X-Amzn-Trace-Id", "Root=header"));
  EXPECT_EQ(sent.at("Successful.0.MD5OfMessageSystemAttributes"), "(none)");
  EXPECT_EQ(sent.at("Successful.1.MD5OfMessageSystemAttributes").size(), 32U);
  const Reply received = receive("q");
  EXPECT_EQ(received.at("Messages.0.Attributes.AWSTraceHeader"), "Root=header");
  EXPECT_EQ(received.at("Messages.1.Attributes.AWSTraceHeader"), "Root=own");
}

TEST_F(Protocol, AVisibilityChangeWithNoTimeoutChangesNothing) {
  on("q", "SendMessage", "'MessageBody':'x'");
  const std::string held = handle(receive("q"));
  EXPECT_THAT(on("q", "ChangeMessageVisibility", held).outcome(), EndsWith("the parameter VisibilityTimeout."));
  EXPECT_EQ(on("q", "ChangeMessageVisibilityBatch", "'Entries':[{'Id':'a'," + held + "}]").at("Failed.0.Code"),
            "MissingParameter");
  EXPECT_EQ(bodies(receive("q")), "");
}

TEST_F(Protocol, TurnsAwayPagesOnOtherSites) {
  const std::string target = "/1/q?Action=SendMessage&MessageBody=x";
  EXPECT_EQ(get(target, {{"Origin", "https://other.example"}}).status, 403);
  EXPECT_EQ(get(target, {{"Sec-Fetch-Site", "cross-site"}}).status, 403);
  const net::Headers rebound{{"Host", "other.example:9324"}, {"Origin", "http://other.example:9324"}};
  EXPECT_EQ(send({"POST", target, rebound}).status, 403);
  EXPECT_EQ(bodies(receive("q")), "");
}

class SignedOnly : public Caller {
 protected:
  SignedOnly() : Caller({.access_keys = {{"id", "secret"}}}) {}

  net::HttpRequest signed_by(std::string id, std::string secret, Duration age = {}) {
    net::HttpRequest request = json_request("CreateQueue", "'QueueName':'q'");
    signer.sign(request, {std::move(id), std::move(secret)}, {"eu-west-1", "sqs"},
                loop.wall_time() - std::chrono::duration_cast<Seconds>(age));
    return request;
  }

  aws::Signer signer;
};

TEST_F(SignedOnly, TakesOnlyAGoodSignature) {
  EXPECT_THAT(call("ListQueues").outcome(), StartsWith("403 AccessDenied"));
  EXPECT_THAT(send(signed_by("other", "secret")).outcome(), StartsWith("403 InvalidClientTokenId"));
  EXPECT_THAT(send(signed_by("id", "wrong")).outcome(), StartsWith("403 SignatureDoesNotMatch"));
  EXPECT_THAT(send(signed_by("id", "wrong")).body, Not(HasSubstr("\"secret")));
  EXPECT_THAT(send(signed_by("id", "secret", 16min)).outcome(),
              StartsWith("403 SignatureDoesNotMatch: Signature expired:"));
  net::HttpRequest changed = signed_by("id", "secret");
  changed.body = R"({"QueueName":"other"})";
  EXPECT_EQ(send(changed).status, 403);
  EXPECT_TRUE(broker.summaries().empty());
  EXPECT_EQ(send(signed_by("id", "secret")).status, 200);
}

TEST_F(SignedOnly, TakesAPresignedUrlWhileItLasts) {
  net::HttpRequest request{.target = "/?Action=ListQueues", .headers = {{"Host", "localhost:9324"}}};
  signer.presign(request, {"id", "secret"}, {"us-east-1", "sqs"}, loop.wall_time(), 60s);
  EXPECT_EQ(send(request).status, 200);
  loop.run_for(61s);
  EXPECT_EQ(send(request).status, 403);
}

}  // namespace
}  // namespace millrace::broker
