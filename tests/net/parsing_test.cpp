#include <gtest/gtest.h>

#include "base/random.hpp"
#include "net/address.hpp"
#include "net/cross_site.hpp"
#include "net/http_parser.hpp"
#include "net/url.hpp"
#include "support/failure.hpp"

namespace millrace::net {
namespace {

TEST(Url, IsReadAsPeopleTypeIt) {
  const Url url = parse_url(" HTTPS://me:p%40ss@Example.COM/a b/%41%é?q=[1]&r=a+b#part\n");
  EXPECT_EQ(url.origin, (Origin{true, "example.com", 443}));
  EXPECT_EQ(url.target, "/a%20b/%41%25%C3%A9?q=%5B1%5D&r=a+b");
  EXPECT_EQ(url.user_info, "me:p@ss");
  EXPECT_EQ(to_string(url.origin), "https://example.com");
  EXPECT_EQ(parse_url("http://[::1]:81?a").origin, (Origin{false, "::1", 81}));
  EXPECT_EQ(parse_url("http://[::1]:81?a").target, "/?a");
  EXPECT_EQ(host_header({false, "::1", 80}), "[::1]");
}

TEST(Url, IsRefusedWithoutBeingQuoted) {
  for (const char* text : {"secret", "ftp://secret", "http:///secret", "http://secret:0", "http://secret:70000",
                           "http://se cret", "http://secret%0d%0a", "http://a\\@secret"}) {
    EXPECT_EQ(test::failure_of([&] { parse_url(text); }).describe().find("cret"), std::string::npos) << text;
  }
}

TEST(Form, RoundTripsAnyBytes) {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    FormFields fields(random.next() % 4);
    for (auto& [name, value] : fields) {
      while (random.next() % 8 != 0) (random.next() % 2 == 0 ? name : value) += static_cast<char>(random.next());
    }
    EXPECT_EQ(parse_form(encode_form(fields)), fields);
  }
  EXPECT_EQ(parse_form("a=b+c%2B&&flag"), (FormFields{{"a", "b c+"}, {"flag", ""}}));
  EXPECT_EQ(percent_decode("a+b%20"), "a+b ");
  for (const char* text : {"a=%", "a=%4", "a=%zz"}) EXPECT_EQ(parse_form(text), std::nullopt);
}

TEST(Address, IsReadInEveryForm) {
  EXPECT_EQ(parse_address("localhost:80"), (Address{"localhost", 80}));
  EXPECT_EQ(parse_address(":9324"), (Address{"0.0.0.0", 9324}));
  EXPECT_EQ(parse_address("9324"), (Address{"127.0.0.1", 9324}));
  EXPECT_EQ(to_string(parse_address("[::1]:0")), "[::1]:0");
  for (const char* text : {"", "host", "host:", "host:65536", "::1:80", "http://host:80", "[host]:80"}) {
    EXPECT_EQ(test::failure_of([&] { parse_address(text); }).type, ErrorType::configuration) << text;
  }
  for (const char* host : {"LocalHost", "127.8.9.1", "::1", "::ffff:127.0.0.1"}) EXPECT_TRUE(is_loopback(host)) << host;
  for (const char* host : {"0.0.0.0", "::", "127.0.0.1.test", "128.0.0.1", ""}) EXPECT_FALSE(is_loopback(host)) << host;
}

TEST(CrossSite, TellsPagesOfOtherSitesFromEverythingElse) {
  const std::vector<Headers> welcome{
      {{"Host", "broker:9324"}},
      {{"Host", "broker:9324"}, {"Accept-Language", "*"}, {"Sec-Fetch-Mode", "cors"}, {"User-Agent", "node"}},
      {{"Host", "localhost:1"}, {"Sec-Fetch-Site", "none"}},
      {{"Host", "[::1]:1"}, {"Origin", "http://[::1]:1"}, {"Sec-Fetch-Site", "same-origin"}}};
  const std::vector<Headers> foreign{
      {{"Host", "localhost:1"}, {"Origin", "https://other.test"}},
      {{"Host", "localhost:1"}, {"Origin", "http://localhost:2"}},
      {{"Host", "localhost:1"}, {"Origin", "null"}},
      {{"Host", "localhost:1"}, {"Sec-Fetch-Site", "cross-site"}},
      {{"Host", "0.0.0.0:1"}, {"User-Agent", "Mozilla/5.0"}, {"Referer", "http://a.test/"}},
      {{"Host", "rebound.test:1"}, {"Origin", "http://rebound.test:1"}},
      {{"Host", "rebound.test:1"}, {"Accept-Language", "en"}}};
  for (const Headers& headers : welcome)
    EXPECT_FALSE(is_from_another_site({.headers = headers})) << headers.back().second;
  for (const Headers& headers : foreign)
    EXPECT_TRUE(is_from_another_site({.headers = headers})) << headers.back().second;
}

TEST(HttpParser, GivesTheSameRequestHoweverItIsCut) {
  Random random(2);
  for (const std::string_view framing :
       {"Content-Length: 5\r\n\r\nhello", "Transfer-Encoding: chunked\r\n\r\n2;x=y\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n",
        "Transfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n0\r\nLate: header\r\n\r\n"}) {
    const std::string text = "POST /a?b HTTP/1.1\r\nHost: h\r\nEmpty:\r\n" + std::string(framing);
    for (int round = 0; round < 1000; ++round) {
      HttpRequest request;
      const std::unique_ptr<HttpParser> parser = HttpParser::for_request(request, {100, 5});
      for (std::size_t offset = 0, size = 0; offset < text.size(); offset += size) {
        size = 1 + random.next() % (1 + round % 40);
        parser->feed(text.substr(offset, size));
      }
      ASSERT_EQ(parser->state(), HttpParser::State::done) << framing << round;
      ASSERT_EQ(request.method + request.target + request.body, "POST/a?bhello");
      ASSERT_EQ(request.headers.size(), 3U);
    }
  }
}

}  // namespace
}  // namespace millrace::net
