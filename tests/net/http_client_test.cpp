#include "net/fixture.hpp"
#include "net/proxy.hpp"
#include "net/url.hpp"

namespace millrace::net {
namespace {

class HttpClientTest : public NetTest {
 protected:
  /// Answers each connection's first request with `reply`, and closes it.
  ScriptedServer answering(std::string reply) {
    return {loop, [reply = std::move(reply)](Stream& stream) -> Task<> {
              co_await read_until(stream, "\r\n\r\n");
              co_await say(stream, reply);
            }};
  }

  HttpResponse get(const Origin& origin) { return run(client.send(origin, {}, patience)); }

  HttpClient client{loop};
};

Task<> expect_echo(HttpClient& client, Origin origin, std::string body) {
  const HttpRequest request{.method = "POST", .body = body};
  const HttpResponse response = co_await client.send(origin, request, patience);
  EXPECT_TRUE(response.body == body) << body.size() << " bytes";
}

Task<> copy_stream(Stream& from, Stream& to) {
  while (true) {
    std::string bytes(co_await from.read(Time::max()));
    if (bytes.empty()) co_return;
    co_await say(to, std::move(bytes));
  }
}

std::string noise(std::size_t size) {
  Random random(size);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random.next());
  return bytes;
}

TEST_F(HttpClientTest, CarriesBodiesOfEverySizeOnOneConnectionWithAndWithoutTls) {
  for (const HttpServerOptions& options : {HttpServerOptions{}, with_certificate("IP:127.0.0.1")}) {
    const HttpServer server(loop, options, echo);
    HttpClient trusting(loop, {.ca_bundle = options.tls_certificate});
    for (const std::size_t size : {0, 1, 16'300, 16'384, 18'000, 262'144, 5'000'000}) {
      run(expect_echo(trusting, server.origin(), noise(size)));
    }
    EXPECT_EQ(trusting.stats().connections_opened, 1U);
  }
}

TEST_F(HttpClientTest, RunsHundredsOfCallsAtOnceAndClosesWhatStaysIdle) {
  const HttpServer server(loop, {}, echo);
  HttpClient brief(loop, {.idle_timeout = 50ms});
  std::vector<Task<>> calls;
  calls.reserve(300);
  for (int index = 0; index < 300; ++index) {
    calls.push_back(expect_echo(brief, {false, "localhost", server.address().port}, std::to_string(index)));
  }
  run(when_all(loop, std::move(calls)));
  run_until([&] { return server.stats().connections == 0; });
  EXPECT_EQ(brief.stats().idle_connections, 0U);
}

TEST_F(HttpClientTest, AStaleConnectionDoesNotFailACall) {
  const ScriptedServer server(loop, [](Stream& stream) -> Task<> {
    co_await read_until(stream, "\r\n\r\n");
    co_await say(stream, "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok");
    co_await read_until(stream, "\r\n\r\n");
  });
  for (int call = 0; call < 3; ++call) EXPECT_EQ(get(server.origin()).body, "ok");
  EXPECT_EQ(client.stats().connections_opened, 3U);
}

TEST_F(HttpClientTest, DropsAnIdleConnectionThatTheServerCloses) {
  const ScriptedServer server = answering("HTTP/1.1 204 No Content\r\n\r\n");
  EXPECT_EQ(get(server.origin()).status, 204);
  run_until([&] { return client.stats().idle_connections == 0; });
}

TEST_F(HttpClientTest, ReadsEveryFraming) {
  for (const char* reply : {"HTTP/1.0 200 OK\r\n\r\nhello",
                            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n",
                            "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello"}) {
    EXPECT_EQ(get(answering(reply).origin()).body, "hello") << reply;
  }
  const ScriptedServer server = answering("HTTP/1.1 200 OK\r\nContent-Length: 999999999999\r\n\r\n");
  EXPECT_EQ(run(client.send(server.origin(), {.method = "HEAD"}, patience)).status, 200);
}

TEST_F(HttpClientTest, FailuresNameTheOriginAndNeverTheTarget) {
  const std::vector<std::tuple<std::string, ErrorType, std::string>> cases{
      {"", ErrorType::network, "no reply"},
      {"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhe", ErrorType::network, "middle of the reply"},
      {"SSH-2.0-secret\r\n", ErrorType::network, "not valid HTTP"},
      {"HTTP/1.1 200 OK\r\nContent-Length: 999999999\r\n\r\n", ErrorType::limit, "is over"}};
  for (const auto& [reply, type, text] : cases) {
    const ScriptedServer server = answering(reply);
    const Error error = failure(client.send(server.origin(), {.target = "/secret"}, patience));
    EXPECT_EQ(error.type, type);
    EXPECT_THAT(error.message,
                AllOf(StartsWith(to_string(server.origin())), HasSubstr(text), Not(HasSubstr("secret"))));
  }
}

TEST_F(HttpClientTest, ReportsARefusedConnection) {
  const FileHandle bound(socket(AF_INET, SOCK_STREAM, 0));
  SocketAddress address = look_up({}).front();
  ASSERT_EQ(bind(bound.get(), address.get(), address.size), 0);
  const Error error = failure(client.send({false, "127.0.0.1", local_port(bound.get())}, {}, patience));
  EXPECT_THAT(error.message, HasSubstr("connection refused"));
}

TEST_F(HttpClientTest, ACallThatTimesOutClosesItsConnection) {
  bool closed = false;
  const ScriptedServer server(loop, [&closed](Stream& stream) -> Task<> {
    co_await read_until(stream);
    closed = true;
  });
  EXPECT_EQ(failure(client.send(server.origin(), {}, 50ms)).type, ErrorType::timeout);
  run_until([&] { return closed; });
}

TEST_F(HttpClientTest, RefusesWhatWouldSplitARequest) {
  const HttpServer server(loop, {}, echo);
  for (const HttpRequest& request :
       {HttpRequest{.headers = {{"A", "secret\r\nB: c"}}}, HttpRequest{.headers = {{"A\nB", "c"}}},
        HttpRequest{.target = "/a b"}, HttpRequest{.method = "GET /"}}) {
    const Error error = failure(client.send(server.origin(), request, patience));
    EXPECT_EQ(error.type, ErrorType::invalid_request);
    EXPECT_THAT(error.message, Not(HasSubstr("secret")));
  }
  EXPECT_EQ(client.stats().connections_opened, 0U);
}

TEST_F(HttpClientTest, GivesTheReplyOfAServerThatRefusesABodyEarly) {
  const HttpServer server(loop, {.max_body_bytes = 1000}, echo);
  const HttpRequest request{.method = "PUT", .body = std::string(8'000'000, 'x')};
  EXPECT_EQ(run(client.send(server.origin(), request, patience)).status, 413);
}

TEST_F(HttpClientTest, DownloadsInPiecesPastTheReplyLimit) {
  const HttpServer server(loop, {}, echo);
  HttpClient small(loop, {.max_reply_bytes = 1000});
  const HttpRequest request{.method = "POST", .body = noise(3'000'000)};
  const std::unique_ptr<HttpDownload> download = run(small.download(server.origin(), request, patience));
  std::string body;
  for (std::string piece = run(download->read()); !piece.empty(); piece = run(download->read())) {
    EXPECT_LE(piece.size(), 262'144U);
    body += piece;
  }
  EXPECT_TRUE(body == request.body);
  EXPECT_EQ(small.stats().idle_connections, 1U);
}

TEST_F(HttpClientTest, ChecksTheIssuerAndTheName) {
  const HttpServerOptions options = with_certificate("DNS:localhost");
  const HttpServer server(loop, options, echo);
  const Origin by_name{true, "localhost", server.address().port};
  EXPECT_THAT(failure(client.send(by_name, {}, patience)).describe(),
              AllOf(StartsWith("TLS Error"), HasSubstr("self-signed"), HasSubstr("AWS_CA_BUNDLE")));

  HttpClient trusting(loop, {.ca_bundle = options.tls_certificate});
  EXPECT_EQ(run(trusting.send(by_name, {}, patience)).status, 200);
  EXPECT_THAT(failure(trusting.send(server.origin(), {}, patience)).message, HasSubstr("mismatch"));

  const HttpServer other(loop, with_certificate("DNS:other.test"), echo);
  HttpClient lost(loop, {.ca_bundle = folder.path() / "missing.pem"});
  EXPECT_THAT(failure(lost.send(other.origin(), {}, patience)).message,
              HasSubstr("missing.pem as the CA bundle: no such"));
}

TEST_F(HttpClientTest, SaysSoWhenAServerDoesNotSpeakTls) {
  const HttpServer server(loop, {}, echo);
  EXPECT_THAT(failure(client.send({true, "127.0.0.1", server.address().port}, {}, patience)).message,
              HasSubstr("does not speak TLS"));
}

TEST_F(HttpClientTest, ResumesTlsSessions) {
  const HttpServerOptions options = with_certificate("IP:127.0.0.1");
  const HttpServer server(loop, options, echo);
  HttpClient trusting(loop, {.ca_bundle = options.tls_certificate});
  const HttpRequest closing{.headers = {{"Connection", "close"}}};
  for (int call = 0; call < 3; ++call) run(trusting.send(server.origin(), closing, patience));
  EXPECT_EQ(trusting.stats().tls_sessions_resumed, 2U);
}

TEST_F(HttpClientTest, TunnelsThroughAProxyAndStillChecksTheName) {
  const HttpServerOptions options = with_certificate("DNS:service.test");
  const HttpServer server(loop, options, echo);
  std::string asked;
  const ScriptedServer proxy(loop, [&](Stream& inner) -> Task<> {
    asked = co_await read_until(inner, "\r\n\r\n");
    const std::unique_ptr<Stream> outer = co_await connect_to(loop, look_up(server.address()).front(), Time::max());
    co_await say(inner, "HTTP/1.1 200 Connection established\r\n\r\n");
    Task<Result<void>> back = attempt(copy_stream(*outer, inner));
    back.start();
    co_await copy_stream(inner, *outer);
  });
  HttpClient proxied(loop,
                     {.ca_bundle = options.tls_certificate, .https_proxy = "me:p%40ss@" + host_header(proxy.origin())});
  run(expect_echo(proxied, {true, "service.test", 443}, "through"));
  EXPECT_THAT(asked, AllOf(StartsWith("CONNECT service.test:443 "), HasSubstr("Basic bWU6cEBzcw==")));
  EXPECT_THAT(failure(proxied.send({true, "other.test", 443}, {}, patience)).message, HasSubstr("hostname mismatch"));
}

TEST_F(HttpClientTest, AsksAProxyForPlainUrlsAndReportsItsRefusal) {
  const HttpServer proxy(loop, {}, echo);
  const ScriptedServer strict = answering("HTTP/1.1 407 Who\r\nContent-Length: 3\r\n\r\nwho");
  HttpClient proxied(loop, {.https_proxy = "me:secret@" + host_header(strict.origin()), .http_proxy = proxy.url()});
  const HttpResponse response = run(proxied.send({false, "service.test", 81}, {.target = "/a"}, patience));
  EXPECT_EQ(find_header(response.headers, "x-target"), "http://service.test:81/a");
  EXPECT_THAT(failure(proxied.send({true, "service.test", 443}, {}, patience)).describe(),
              AllOf(HasSubstr("407"), Not(HasSubstr("secret"))));
}

TEST(ProxyRules, LeaveOutLocalAndExceptedHosts) {
  const ProxyRules rules(
      {.https_proxy = "proxy.test:3128", .no_proxy = " .Corp.test, a.test:8443,10.0.0.0/8 *.b.test"});
  for (const char* host :
       {"localhost", "127.0.0.9", "::1", "169.254.1.1", "corp.test", "x.corp.test", "10.2.3.4", "x.b.test"}) {
    EXPECT_FALSE(rules.proxy_for({true, host, 443})) << host;
  }
  for (const char* host : {"notcorp.test", "a.test", "11.0.0.1"})
    EXPECT_TRUE(rules.proxy_for({true, host, 443})) << host;
  EXPECT_FALSE(rules.proxy_for({true, "a.test", 8443}));
  EXPECT_FALSE(rules.proxy_for({false, "a.test", 80}));
}

}  // namespace
}  // namespace millrace::net
