#include "nodes/world.hpp"

namespace millrace::test {
namespace {

using HttpStep = World;

TEST_F(HttpStep, GetsByDefaultAndSendsTheBodyWithPost) {
  start_steps("- {http: 'http://crm/', into: a}\n- http: {url: 'http://crm/', method: post}");
  feed({R"({ "a": 1 })"});
  ASSERT_EQ(calls.size(), 2);
  EXPECT_EQ(calls[0].method + calls[0].body, "GET");
  EXPECT_EQ(calls[1].method + calls[1].body, R"(POST{ "a": 1 })");
  EXPECT_EQ(net::find_header(calls[1].headers, "content-type"), "application/json");
}

TEST_F(HttpStep, ValuesStayDataInAUrl) {
  start_steps("- http: 'http://crm/c/{{ body.id }}?q={{ body.id }}'");
  feed({R"({"id":"a/b?c=d&e #é"})"});
  EXPECT_EQ(calls.at(0).target, "/c/a%2Fb%3Fc%3Dd%26e%20%23%C3%A9?q=a%2Fb%3Fc%3Dd%26e%20%23%C3%A9");
}

TEST_F(HttpStep, ALineBreakInAHeaderIsRefused) {
  start_steps("- http: {url: 'http://crm/', headers: {X-Name: '{{ body.name }}'}}");
  feed({R"({"name":"a\r\nAdmin: yes"})"});
  EXPECT_THAT(calls, IsEmpty());
  EXPECT_THAT(logged, HasSubstr("`X-Name` holds a line break"));
}

TEST_F(HttpStep, AnErrorNamesTheStatusButNeitherPathNorReply) {
  service = [](const net::HttpRequest& /*request*/) { return net::HttpResponse{.status = 404, .body = "patient"}; };
  start_steps("- http: 'http://crm/{{ body.id }}'");
  feed({R"({"id":"patient"})"});
  EXPECT_THAT(logged, HasSubstr("GET http://crm answered 404"));
  EXPECT_THAT(logged, Not(HasSubstr("patient")));
  EXPECT_EQ(bodies("in").size(), 1);
}

TEST_F(HttpStep, AHandlerSeesTheStatus) {
  service = [](const net::HttpRequest& /*request*/) { return net::HttpResponse{.status = 404}; };
  start_steps("- {http: 'http://crm/', on_error: continue}\n- set: {status: error.status}\n- sqs_send: out");
  feed({"{}"});
  EXPECT_THAT(bodies("out"), ElementsAre(R"({"status":404})"));
}

TEST_F(HttpStep, AnIgnoredReplyMayHoldAnything) {
  service = [](const net::HttpRequest& /*request*/) { return net::HttpResponse{.status = 200, .body = "GIF\xFF"}; };
  start_steps("- http: {url: 'http://crm/', ignore_reply: true}\n- sqs_send: out\n- http: 'http://crm/'");
  feed({R"({"a":1})"});
  EXPECT_THAT(bodies("out"), ElementsAre(R"({"a":1})"));
  EXPECT_THAT(logged, HasSubstr("set `ignore_reply: true`"));
}

TEST_F(HttpStep, KeepsToItsLimitOfRequests) {
  start_steps("- http: {url: 'http://crm/', max_in_flight: 3}");
  feed(Strings(40, "{}"));
  EXPECT_EQ(calls.size(), 40);
  EXPECT_EQ(most_calls_at_once, 3);
}

TEST_F(HttpStep, WaitingForAFreeRequestDoesNotCountAsATimeout) {
  service_delay = 2s;
  start_steps("- http: {url: 'http://crm/', max_in_flight: 1}\n  timeout: 3s");
  feed(Strings(10, "{}"));
  loop.run_for(20s);
  EXPECT_THAT(failures, IsEmpty());
  EXPECT_EQ(calls.size(), 10);
  EXPECT_THAT(bodies("in"), IsEmpty());
}

class HttpTrigger : public World {
 protected:
  net::HttpResponse post(std::string body, net::Headers headers = {}) {
    return request({"POST", "/orders", std::move(headers), std::move(body)});
  }
};

TEST_F(HttpTrigger, AnswersOnlyOnceTheSendIsConfirmed) {
  start_steps("- sqs_send: out", "http: /orders");
  EXPECT_EQ(post(R"({"a":1})").status, 200);
  EXPECT_THAT(bodies("out"), ElementsAre(R"({"a":1})"));
}

TEST_F(HttpTrigger, TheStatusSaysWhoseFaultItIs) {
  service = [](const net::HttpRequest& request) { return net::HttpResponse{std::stoi(request.target.substr(1))}; };
  start_steps(
      "- function: if (!body.status) throw new Error('status is needed')\n- http: 'http://crm/{{ body.status }}'",
      "http: /orders");
  EXPECT_EQ(post("{").status, 400);
  EXPECT_EQ(post("{}").status, 422);
  EXPECT_THAT(post("{}").body, HasSubstr("status is needed"));
  EXPECT_EQ(post(R"({"status":502})").status, 503);
  EXPECT_EQ(post(R"({"status":404})").status, 500);
  EXPECT_THAT(post(R"({"status":404})").body, Not(HasSubstr("crm")));
  EXPECT_EQ(request({"GET", "/orders"}).status, 405);
  EXPECT_EQ(request({"POST", "/other"}).status, 404);
}

TEST_F(HttpTrigger, ATokenKeepsOthersOutAndStaysOutOfMeta) {
  start_steps("- function: return meta.headers\n- print", "http: {path: /orders, token: sesame}");
  EXPECT_EQ(post("{}").status, 401);
  EXPECT_EQ(post("{}", {{"Authorization", "Bearer sesam"}}).status, 401);
  EXPECT_EQ(post("{}", {{"authorization", "bearer sesame"}, {"X-Shop", "1"}}).status, 200);
  EXPECT_THAT(printed, ElementsAre(R"({"x-shop":"1"})"));
}

TEST_F(HttpTrigger, RespondSeesThePathAndTheQuery) {
  start_steps("- respond: {status: 201, headers: {X-Id: '{{ meta.params.id }}'}, body: '{{ meta.query }}'}",
              "http: {path: '/orders/{id}', method: GET}");
  const net::HttpResponse reply = request({"GET", "/orders/a%20b?view=full"});
  EXPECT_EQ(reply.status, 201);
  EXPECT_EQ(net::find_header(reply.headers, "X-Id"), "a b");
  EXPECT_EQ(reply.body, R"({"view":"full"})");
}

TEST_F(HttpTrigger, AnEarlyRespondCannotHideALaterFailure) {
  start_steps("- respond: 202\n- fail: no", "http: /orders");
  EXPECT_EQ(post("{}").status, 422);
}

TEST_F(HttpTrigger, AServicesBadReplyIsNotTheCallersFault) {
  start_steps("- http: {url: 'http://crm/', encoding: xml}", "http: /orders");
  EXPECT_EQ(post("{}").status, 500);
  EXPECT_THAT(logged, HasSubstr("the reply of http://crm cannot be decoded"));
}

}  // namespace
}  // namespace millrace::test
