#include <cstdlib>

#include <fmt/core.h>

#include "aws/connection.hpp"
#include "aws/credential_sources.hpp"
#include "aws/fixture.hpp"
#include "base/log.hpp"
#include "base/virtual_loop.hpp"
#include "net/address.hpp"
#include "net/http_server.hpp"
#include "net/url.hpp"
#include "support/temp_folder.hpp"

namespace millrace::aws {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr const char* role_arn = "arn:aws:iam::123456789012:role/orders";

net::HttpResponse sts_reply(std::string_view id, WallTime expiry) {
  return {.body = fmt::format("<R><Credentials><AccessKeyId>{}</AccessKeyId><SecretAccessKey>s</SecretAccessKey>"
                              "<SessionToken>t</SessionToken><Expiration>{}</Expiration></Credentials></R>",
                              id, format_rfc3339(expiry))};
}

net::HttpResponse xml_error(int status, std::string_view code, std::string_view message = "No.") {
  return {status, {}, fmt::format("<E><Error><Code>{}</Code><Message>{}</Message></Error></E>", code, message)};
}

std::string form_field(const net::HttpRequest& request, std::string_view name) {
  const net::FormFields fields = *net::parse_form(request.body);
  return std::string(net::find_header(fields, name).value_or(""));
}

std::string key_of(const net::HttpRequest& request) {
  const std::string credential = test::credential_of(request);
  return credential.substr(0, credential.find('/'));
}

/// Gives the access key id that a call was signed with.
Task<std::string> key_in_use(Connection& connection) {
  const Endpoint endpoint = connection.endpoint("sqs", {});
  Call call{
      .endpoint = endpoint, .request = {.target = "/service", .headers = {{"Host", endpoint.host}}}, .timeout = 30s};
  co_await connection.call(call);
  co_return key_of(call.request);
}

/// One loopback server plays SQS, STS, a container's agent and the metadata service.
class CredentialChain : public testing::Test, private net::HttpTransport {
 protected:
  std::string key(ConnectionSettings settings = {}) {
    Connection connection = connect(std::move(settings));
    return block_on(loop, key_in_use(connection));
  }

  std::string problem(const ConnectionSettings& settings = {}) {
    return test::failure_of([&] { key(settings); }).describe();
  }

  Connection connect(ConnectionSettings settings = {}) {
    return {loop, *this, std::move(settings), test::environment_of(variables)};
  }

  void write_config(std::string_view text) { variables["AWS_CONFIG_FILE"] = folder.write("config", text); }

  std::string write_program(std::string_view name, const std::string& script) const {
    const std::filesystem::path path = folder.write(name, "#!/bin/sh\n" + script);
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path;
  }

  net::HttpResponse answer(const net::HttpRequest& request) {
    const auto document = [](std::string_view id) {
      return net::HttpResponse{.body = fmt::format(R"({{"AccessKeyId":"{}","SecretAccessKey":"s","Token":"t"}})", id)};
    };
    if (request.target == "/service") return std::exchange(next_service_reply, {});
    asked.push_back(request);
    if (request.target == "/container")
      return document(net::find_header(request.headers, "Authorization").value_or("none"));
    if (request.target == "/") {
      if (sts_refusal) return *sts_refusal;
      const std::string arn = form_field(request, "RoleArn");
      return sts_reply(key_of(request) + form_field(request, "WebIdentityToken") + ">" + arn.substr(arn.rfind('/') + 1),
                       loop.wall_time() + 1h);
    }
    if (request.method == "PUT" && request.target == "/latest/api/token") return {.body = "session"};
    if (net::find_header(request.headers, "X-aws-ec2-metadata-token") != "session") return {401};
    return request.target.ends_with("/security-credentials/web") ? document("instance")
                                                                 : net::HttpResponse{.body = "web\n"};
  }

  net::IoLoop loop;
  test::TempFolder folder;
  net::HttpClient http{loop};
  net::HttpServer mock{
      loop, {}, [this](net::HttpRequest& request) -> Task<net::HttpResponse> { co_return answer(request); }};
  test::Variables variables{{"AWS_ENDPOINT_URL", mock.url()}, {"AWS_EC2_METADATA_SERVICE_ENDPOINT", mock.url()}};
  std::vector<net::HttpRequest> asked;
  net::HttpResponse next_service_reply;
  std::optional<net::HttpResponse> sts_refusal;

 private:
  /// Whatever goes wrong, nothing but the mock is ever called, and a loaded machine has time to answer.
  Task<net::HttpResponse> send(const net::Origin& origin, const net::HttpRequest& request, Duration) override {
    if (origin != mock.origin()) throw std::logic_error("a call to " + origin.host);
    return http.send(origin, request, 30s);
  }
};

TEST_F(CredentialChain, TakesEachSourceInItsOrder) {
  EXPECT_EQ(key(), "instance");
  variables["AWS_CONTAINER_CREDENTIALS_FULL_URI"] = mock.url() + "/container";
  variables["AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"] = folder.write("agent", "pod\n");
  EXPECT_EQ(key(), "pod");
  variables["AWS_WEB_IDENTITY_TOKEN_FILE"] = folder.write("token", "jwt\n");
  variables["AWS_ROLE_ARN"] = role_arn;
  EXPECT_EQ(key(), "jwt>orders");

  asked.clear();
  write_config("[default]\naws_access_key_id=config\naws_secret_access_key=s\n");
  EXPECT_EQ(key(), "config");
  variables["AWS_SHARED_CREDENTIALS_FILE"] =
      folder.write("credentials",
                   "[default]\naws_access_key_id = shared\n[my team]\nAWS_ACCESS_KEY_ID=team\naws_secret_access_key=s");
  EXPECT_EQ(key(), "shared");
  variables["AWS_PROFILE"] = "my team";
  EXPECT_EQ(key(), "team");
  variables["AWS_ACCESS_KEY_ID"] = "environment\n";
  variables["AWS_SECRET_ACCESS_KEY"] = "s";
  EXPECT_EQ(key(), "environment");
  EXPECT_EQ(key({.profile = "default"}), "shared");
  EXPECT_EQ(key({.access_key_id = "own", .secret_access_key = "s"}), "own");
  EXPECT_TRUE(asked.empty()) << "static keys need no other service";
}

TEST_F(CredentialChain, AssumesRolesThroughSourceProfiles) {
  write_config(
      "[profile "
      "first]\nrole_arn=arn:aws:iam::1:role/first\nsource_profile=first\nexternal_id=one\nduration_seconds=900\n"
      "aws_access_key_id=base\naws_secret_access_key=s\n"
      "[profile host]\nrole_arn=arn:aws:iam::1:role/host\ncredential_source=Ec2InstanceMetadata\n"
      "[profile \"far away\"]\nrole_arn=arn:aws:iam::1:role/far\nsource_profile=host\n");
  EXPECT_EQ(key({.profile = "first", .role_arn = role_arn, .external_id = "t+w/o"}), "base>first>orders");
  ASSERT_EQ(asked.size(), 2U);
  EXPECT_EQ(form_field(asked[0], "ExternalId") + form_field(asked[0], "DurationSeconds"), "one900");
  EXPECT_EQ(form_field(asked[1], "ExternalId"), "t+w/o");
  EXPECT_THAT(test::credential_of(asked[1]), HasSubstr("/sts/"));
  EXPECT_EQ(key({.profile = "far away"}), "instance>host>far");
}

TEST_F(CredentialChain, ReadsARotatedTokenAgain) {
  variables["AWS_WEB_IDENTITY_TOKEN_FILE"] = folder.write("token", "old");
  variables["AWS_ROLE_ARN"] = role_arn;
  Connection connection = connect();
  EXPECT_EQ(block_on(loop, key_in_use(connection)), "old>orders");
  folder.write("token", "new");
  next_service_reply = xml_error(403, "ExpiredToken");
  EXPECT_EQ(block_on(loop, key_in_use(connection)), "new>orders");
}

TEST_F(CredentialChain, RunsACredentialProcessOrTheCli) {
  const std::string program =
      write_program("aws", R"(printf '{\n"Version": 1, "AccessKeyId": "%s",\n"SecretAccessKey": "s"}' "$1|$2|$4")");
  write_config(
      fmt::format("[default]\ncredential_process = \"{}\" 'a b' $HOME\n[profile work]\nsso_session=s\n", program));
  EXPECT_EQ(key(), "a b|$HOME|");

  const std::string path = *process_environment("PATH");
  setenv("PATH", folder.path().c_str(), 1);
  EXPECT_EQ(key({.profile = "work"}), "configure|export-credentials|work");
  write_program("aws", "echo hunter2; echo hunter2 >&2; exit 255");
  EXPECT_THAT(problem({.profile = "work"}),
              AllOf(HasSubstr("aws sso login --profile work"), Not(HasSubstr("hunter2"))));
  setenv("PATH", path.c_str(), 1);

  write_program("aws", "echo '{\"SecretAccessKey\": hunter2'");
  EXPECT_THAT(problem(), AllOf(HasSubstr("gave no valid credentials"), Not(HasSubstr("hunter2"))));
  EXPECT_THAT(split_command(R"( a\ b "c\"d\e" '' )"), ElementsAre("a b", "c\"d\\e", ""));
}

TEST_F(CredentialChain, SaysWhatIsWrongAndNeverASecret) {
  variables["AWS_EC2_METADATA_DISABLED"] = "true";
  EXPECT_THAT(problem(), AllOf(HasSubstr("found no credentials"), HasSubstr("AWS_ACCESS_KEY_ID")));
  variables["AWS_CONTAINER_CREDENTIALS_FULL_URI"] = "http://other.test/";
  EXPECT_THAT(problem(), HasSubstr("neither loopback"));
  write_config("[default]\nrole_arn=r\nsource_profile=b\n[profile b]\nrole_arn=r\nsource_profile=default\n");
  EXPECT_THAT(problem(), HasSubstr("default -> b -> default"));
  write_config("[default]\nhunter2\n");
  EXPECT_THAT(problem(), AllOf(HasSubstr("config:2"), Not(HasSubstr("hunter2"))));
  write_config("");
  EXPECT_TRUE(asked.empty());

  ConnectionSettings settings{.access_key_id = "id", .secret_access_key = "s", .session_token = "hunter2-token"};
  next_service_reply =
      xml_error(403, "SignatureDoesNotMatch", "The string should have been x-amz-security-token:hunter2-token");
  EXPECT_THAT(problem(settings), AllOf(HasSubstr("Check the secret access key"), HasSubstr("connection `default`"),
                                       Not(HasSubstr("hunter2"))));
  settings.role_arn = role_arn;
  settings.external_id = "hunter2-external";
  sts_refusal = xml_error(403, "AccessDenied", "hunter2-external is wrong");
  EXPECT_THAT(problem(settings), AllOf(StartsWith("Auth Error"), HasSubstr(role_arn), HasSubstr("trust policy"),
                                       Not(HasSubstr("hunter2"))));
}

class Renewal : public testing::Test {
 protected:
  Renewal() {
    transport.answer = [this](const net::HttpRequest& request) {
      if (request.target == "/service") return std::exchange(next_service_reply, {});
      ++sts_calls;
      return sts_works ? sts_reply(std::to_string(sts_calls), loop.wall_time() + 1h) : xml_error(403, "AccessDenied");
    };
  }

  std::string key() { return block_on(loop, key_in_use(connection)); }

  VirtualLoop loop;
  test::FakeTransport transport{loop};
  test::Variables none;
  Connection connection{loop,
                        transport,
                        {.region = "eu-west-1", .access_key_id = "id", .secret_access_key = "s", .role_arn = role_arn},
                        test::environment_of(none)};
  net::HttpResponse next_service_reply;
  int sts_calls = 0;
  bool sts_works = true;
  std::vector<std::string> warnings;
  log::Capture capture{[this](log::Level, std::string_view line) { warnings.emplace_back(line); }};
};

Task<> expect_key(Connection& connection, std::string expected) {
  EXPECT_EQ(co_await key_in_use(connection), expected);
}

TEST_F(Renewal, HappensOnceForAllCallersAndEarlyWithNobodyWaiting) {
  std::vector<Task<>> calls;
  calls.reserve(50);
  for (int index = 0; index < 50; ++index) calls.push_back(expect_key(connection, "1"));
  block_on(loop, when_all(loop, std::move(calls)));
  EXPECT_EQ(transport.sent.front().origin.host, "sts.eu-west-1.amazonaws.com");

  for (int minute = 1; minute <= 170; ++minute) {
    loop.run_for(1min);
    const Time before = loop.now();
    key();
    ASSERT_EQ(loop.now() - before, 5ms) << minute;
  }
  EXPECT_EQ(sts_calls, 4);
  next_service_reply = xml_error(403, "ExpiredToken");
  EXPECT_EQ(key(), "5");
}

TEST_F(Renewal, ThatFailsKeepsTheOldKeysAndRecoversWithNoHotLoop) {
  key();
  sts_works = false;
  loop.run_for(50min);
  EXPECT_EQ(key(), "1");
  loop.run_for(10min);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("could not be renewed")));
  for (int tick = 0; tick < 300; ++tick) {
    ASSERT_FALSE(block_on(loop, attempt(key_in_use(connection))).ok());
    loop.run_for(100ms);
  }
  EXPECT_LT(sts_calls, 10);
  sts_works = true;
  loop.run_for(30s);
  EXPECT_NE(key(), "1");
}

TEST_F(Renewal, AClockThatIsWrongIsCorrected) {
  key();
  next_service_reply = xml_error(403, "SignatureDoesNotMatch", "Signature expired");
  next_service_reply.headers = {{"Date", "Tue, 05 Jan 2038 10:00:00 GMT"}};
  key();
  key();
  EXPECT_EQ(net::find_header(transport.sent.back().request.headers, "X-Amz-Date"), "20380105T100000Z");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("behind")));
}

}  // namespace
}  // namespace millrace::aws
