#include "aws/s3_client.hpp"

#include <fmt/core.h>

#include "aws/fixture.hpp"
#include "aws/sigv4.hpp"
#include "net/fixture.hpp"
#include "net/url.hpp"

namespace millrace::aws {
namespace {

using testing::HasSubstr;
using testing::Not;

class S3ClientTest : public net::NetTest {
 protected:
  Connection connect_to(const net::Origin& origin) {
    variables["AWS_ENDPOINT_URL_S3"] = net::to_string(origin);
    return {loop, http, {.access_key_id = "id", .secret_access_key = "secret"}, test::environment_of(variables)};
  }

  std::string read_all(S3Client& s3, const ObjectAddress& address) {
    const std::unique_ptr<S3Object> object = run(s3.get_object(address));
    std::string content;
    for (std::string piece = run(object->read()); !piece.empty(); piece = run(object->read())) content += piece;
    EXPECT_EQ(object->size(), content.size());
    return content;
  }

  net::HttpResponse store(const net::HttpRequest& request) {
    if (Signer().verify(request, "s3", [](std::string_view) { return "secret"; }, loop.wall_time())) return {403};
    if (!test::credential_of(request).contains("/eu-north-1/")) {
      ++misdirected;
      return {301, {{"x-amz-bucket-region", "eu-north-1"}}};
    }
    if (request.target.starts_with("/locked/"))
      return {403, {}, "<Error><Code>AccessDenied</Code><Message>patient-4711</Message></Error>"};
    if (request.method == "PUT") objects[request.target] = request.body;
    if (request.method == "DELETE") return {objects.erase(request.target) == 1 ? 204 : 400};
    if (!objects.contains(request.target)) return {404, {}, "<Error><Code>NoSuchKey</Code></Error>"};
    return {.body = request.method == "GET" ? objects[request.target] : ""};
  }

  test::Variables variables;
  net::HttpClient http{loop};
  std::map<std::string, std::string> objects;
  int misdirected = 0;
  net::HttpServer server{
      loop, {}, [this](net::HttpRequest& request) -> Task<net::HttpResponse> { co_return store(request); }};
};

TEST_F(S3ClientTest, PutsGetsAndDeletesInTheBucketsOwnRegion) {
  Connection connection = connect_to(server.origin());
  S3Client s3(connection, http);
  const ObjectAddress address{"bucket", "in/a b+c:%20.csv"};
  const std::string content(1'000'000, 'x');
  run(s3.put_object(address, content));
  EXPECT_TRUE(objects["/bucket/in/a%20b%2Bc%3A%2520.csv"] == content);
  EXPECT_TRUE(read_all(s3, address) == content);
  run(s3.delete_object(address));
  EXPECT_EQ(failure(s3.get_object(address)).type, ErrorType::not_found);
  EXPECT_EQ(misdirected, 1);

  objects["/bucket/k?versionId=v%2B1"] = "older";
  EXPECT_EQ(read_all(s3, {"bucket", "k", "v+1"}), "older");
  EXPECT_EQ(failure(s3.delete_object({"bucket", ""})).type, ErrorType::invalid_request);
  EXPECT_THAT(failure(s3.get_object({"locked", "patient-4711", "v"})).describe(),
              AllOf(HasSubstr("s3:GetObjectVersion"), Not(HasSubstr("4711"))));
}

TEST_F(S3ClientTest, GoesOnWithADownloadThatBreaksUnlessTheObjectHasChanged) {
  std::string second_reply = "HTTP/1.1 206 Partial\r\nConnection: close\r\nContent-Length: 2\r\n\r\nlo";
  const net::ScriptedServer flaky(loop, [&second_reply](net::Stream& stream) -> Task<> {
    const std::string request = co_await net::read_until(stream, "\r\n\r\n");
    const bool resumes = request.contains("Range: bytes=3-\r\nIf-Match: \"1\"");
    const std::string reply = resumes ? second_reply : "HTTP/1.1 200 OK\r\nETag: \"1\"\r\nContent-Length: 5\r\n\r\nhel";
    co_await net::say(stream, reply);
  });
  Connection connection = connect_to(flaky.origin());
  S3Client s3(connection, http);
  EXPECT_EQ(read_all(s3, {"bucket", "key"}), "hello");

  second_reply = "HTTP/1.0 412 Changed\r\n\r\n<Error><Code>PreconditionFailed</Code></Error>";
  EXPECT_EQ(test::failure_of([&] { read_all(s3, {"bucket", "key"}); }).aws_code, "PreconditionFailed");
}

}  // namespace
}  // namespace millrace::aws
