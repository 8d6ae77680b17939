#include <sys/resource.h>
#include <unistd.h>

#include "base/log.hpp"
#include "net/fixture.hpp"

namespace millrace::net {
namespace {

using testing::EndsWith;

class HttpServerTest : public NetTest {
 protected:
  /// All that the server says until it closes the connection.
  std::string exchange(const HttpServer& server, std::string request) {
    const std::unique_ptr<Stream> stream = begin(server, std::move(request));
    return run(read_until(*stream));
  }

  std::unique_ptr<Stream> begin(const HttpServer& server, std::string request = "GET / HTTP/1.1\r\n\r\n") {
    std::unique_ptr<Stream> stream = connect(server.origin());
    run(say(*stream, std::move(request)));
    return stream;
  }

  /// Answers once `go` is notified.
  HttpHandler waiting() {
    return [this](HttpRequest&) -> Task<HttpResponse> {
      co_await go.wait();
      ++finished;
      co_return HttpResponse{.body = "late"};
    };
  }

  Signal go{loop};
  int finished = 0;
};

TEST_F(HttpServerTest, AnswersPipelinedRequestsInOrder) {
  const HttpServer server(loop, {}, echo);
  const std::string replies = exchange(server,
                                       "POST /1 HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n3\r\none\r\n0\r\n\r\n"
                                       "HEAD /2 HTTP/1.1\r\nContent-Length: 3\r\n\r\ntwo"
                                       "POST /3 HTTP/1.0\r\nContent-Length: 5\r\n\r\nthree");
  EXPECT_THAT(replies, AllOf(HasSubstr("\r\n\r\noneHTTP/1.1 200 OK\r\nX-Target: /2"), Not(HasSubstr("two")),
                             EndsWith("Connection: close\r\n\r\nthree"), HasSubstr(" GMT\r\n")));
}

TEST_F(HttpServerTest, InvitesAnExpectedBodyAtOnce) {
  const HttpServer server(loop, {}, echo);
  const auto stream = begin(server, "POST / HTTP/1.1\r\nExpect: 100-Continue\r\nContent-Length: 4\r\n\r\n");
  EXPECT_EQ(run(read_until(*stream, "\r\n\r\n")), "HTTP/1.1 100 Continue\r\n\r\n");
  run(say(*stream, "body"));
  EXPECT_THAT(run(read_until(*stream, "body")), StartsWith("HTTP/1.1 200"));
}

TEST_F(HttpServerTest, RefusesWhatIsPastItsLimits) {
  const HttpServer server(loop,
                          {.max_header_bytes = 200,
                           .max_body_bytes = 10,
                           .max_arriving_bytes = 5,
                           .header_timeout = 30ms,
                           .body_timeout = 30ms},
                          echo);
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\x16\x03\x01 hello", "400"},
      {"POST / HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab", "400"},
      {"POST / HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", "400"},
      {"GET /" + std::string(300, 'a'), "431"},
      {"GET / HTTP/1.1\r\nA: " + std::string(300, 'a') + "\r\n\r\n", "431"},
      {"POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 11\r\n\r\n", "413"},
      {"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nB\r\n01234567890\r\n", "413"},
      {"POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\n123456", "503"},
      {"GET / HTTP/1.1\r\nA:", "408"},
      {"POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\na", "408"}};
  for (const auto& [request, status] : cases) {
    EXPECT_THAT(exchange(server, request), StartsWith("HTTP/1.1 " + status)) << request;
  }
  EXPECT_EQ(server.stats().refusals, cases.size());
  EXPECT_EQ(server.stats().requests, 0U);
}

TEST_F(HttpServerTest, LetsItsOwnerWordRefusals) {
  const auto word = [](const HttpRequest& request, int, std::string_view) {
    return HttpResponse{400, {}, request.target};
  };
  const HttpServer server(loop, {.max_body_bytes = 1, .refusal = word}, echo);
  EXPECT_THAT(exchange(server, "POST /big HTTP/1.1\r\nContent-Length: 2\r\n\r\n"),
              AllOf(StartsWith("HTTP/1.1 400"), EndsWith("/big")));
}

TEST_F(HttpServerTest, LimitsConnectionsAndClosesIdleOnes) {
  const HttpServer server(loop, {.max_connections = 1}, waiting());
  const auto first = begin(server);
  EXPECT_THAT(exchange(server, "GET / HTTP/1.1\r\n\r\n"), StartsWith("HTTP/1.1 503"));

  const HttpServer brief(loop, {.idle_timeout = 20ms}, echo);
  EXPECT_EQ(exchange(brief, ""), "");
}

TEST_F(HttpServerTest, CancelsAHandlerWhoseClientHangsUpUnlessToldNotTo) {
  for (const bool cancel : {true, false}) {
    const HttpServer server(loop, {.cancel_on_hangup = cancel}, waiting());
    std::unique_ptr<Stream> stream = begin(server);
    run_until([&] { return server.stats().requests == 1; });
    stream.reset();
    if (cancel) run_until([&] { return server.stats().hangups == 1; });
    go.notify_all();
    run_until([&] { return server.stats().connections == 0; });
    EXPECT_EQ(finished, cancel ? 0 : 1);
  }
}

TEST_F(HttpServerTest, AFailedHandlerOrAnUnsafeHeaderGives500) {
  int logged = 0;
  const log::Capture capture([&logged](log::Level, std::string_view) { ++logged; });
  const HttpServer server(loop, {}, [](HttpRequest& request) -> Task<HttpResponse> {
    if (request.target == "/throw") throw Error(ErrorType::internal, "private");
    co_return HttpResponse{.headers = {{"A", "b\r\nSet-Cookie: private"}}};
  });
  for (const std::string target : {"/throw", "/split"}) {
    EXPECT_THAT(exchange(server, "GET " + target + " HTTP/1.0\r\n\r\n"),
                AllOf(StartsWith("HTTP/1.1 500"), Not(HasSubstr("private"))));
  }
  EXPECT_EQ(logged, 2);
}

TEST_F(HttpServerTest, DrainFinishesWhatHasBegunAndClosesTheRest) {
  HttpServer server(loop, {}, waiting());
  const auto busy = begin(server);
  const auto idle = begin(server, "");
  run_until([&] { return server.stats().requests == 1 && server.stats().connections == 2; });
  Task<> draining = server.drain(patience);
  draining.start();
  EXPECT_EQ(run(read_until(*idle)), "");
  EXPECT_FALSE(draining.done());
  go.notify_all();
  EXPECT_THAT(run(read_until(*busy)), EndsWith("Connection: close\r\n\r\nlate"));
  run_until([&] { return draining.done(); });
}

TEST_F(HttpServerTest, DrainGivesUpAtItsLimit) {
  HttpServer server(loop, {}, waiting());
  const auto busy = begin(server);
  run_until([&] { return server.stats().requests == 1; });
  run(server.drain(10ms));
  EXPECT_EQ(run(read_until(*busy)), "");
}

TEST_F(HttpServerTest, SaysWhyItCannotStart) {
  const HttpServer first(loop, {}, echo);
  EXPECT_THAT(test::failure_of([&] { HttpServer(loop, {.address = first.address()}, echo); }).describe(),
              AllOf(HasSubstr(to_string(first.address())), HasSubstr("already in use"), HasSubstr("port 0")));

  HttpServerOptions mixed = with_certificate("DNS:a.test");
  mixed.tls_key = with_certificate("DNS:b.test").tls_key;
  EXPECT_THAT(test::failure_of([&] { HttpServer(loop, mixed, echo); }).message, HasSubstr("TLS key"));
}

TEST_F(HttpServerTest, PausesWhileItHasNoDescriptorsAndThenGoesOn) {
  const HttpServer server(loop, {}, echo);
  // The sanitizers need descriptors the first time that they meet a type, so all is used once beforehand.
  exchange(server, "GET / HTTP/1.0\r\n\r\n");
  describe_errno(EMFILE);
  bool warned = false;
  const log::Capture capture([&warned](log::Level, std::string_view) { warned = true; });
  log::warn("a first warning");
  warned = false;

  FileHandle socket(::socket(AF_INET, SOCK_STREAM, 0));
  SocketAddress address = look_up(server.address()).front();
  ASSERT_EQ(::connect(socket.get(), address.get(), address.size), 0);
  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit none{0, usual.rlim_max};
  setrlimit(RLIMIT_NOFILE, &none);
  int turns = 0;
  const Time end = loop.now() + 150ms;
  loop.run_until([&] { return ++turns > 1000 || (warned && loop.now() >= end); });
  setrlimit(RLIMIT_NOFILE, &usual);
  EXPECT_LT(turns, 100);

  Stream stream(loop, std::move(socket));
  run(say(stream, "GET / HTTP/1.0\r\n\r\n"));
  EXPECT_THAT(run(read_until(stream)), StartsWith("HTTP/1.1 200"));
}

}  // namespace
}  // namespace millrace::net
