#include "admin/provisioning/connection_check.hpp"

#include "aws/fixture.hpp"
#include "base/virtual_loop.hpp"
#include "engine/file/load.hpp"
#include "nodes/all.hpp"
#include "sqs/remote_client.hpp"

namespace millrace::admin {
namespace {

using testing::HasSubstr;

/// With AWS's own host names, which no test may dial.
class ConnectionCheck : public testing::Test {
 protected:
  ConnectionReport check(std::string_view text) {
    const auto file = engine::load(text, {nodes::all()}).definition;
    transport.answer = [](const net::HttpRequest&) { return net::HttpResponse{.body = "{}"}; };
    const auto connect = [this](const engine::ConnectionDefinition& settings) {
      return std::make_shared<sqs::RemoteClient>(loop, transport, settings, test::environment_of(variables));
    };
    return block_on(loop, check_connection(*file, *connections_of(*file).at(0), connect));
  }

  VirtualLoop loop;
  test::FakeTransport transport{loop};
  test::Variables variables{{"AWS_ACCESS_KEY_ID", "id"}, {"AWS_SECRET_ACCESS_KEY", "secret"}};
};

TEST_F(ConnectionCheck, NeedsNoRegionOnlyIfItsQueuesBringTheirs) {
  const ConnectionReport report = check("queues: {a: {arn: 'arn:aws:sqs:us-east-2:123456789012:a'}}");
  EXPECT_THAT(report.summary, AllOf(HasSubstr("sqs.us-east-2.amazonaws.com"), HasSubstr("no queues were listed")));
  EXPECT_EQ(report.queues.at(0).text, "https://sqs.us-east-2.amazonaws.com/123456789012/a");
  EXPECT_EQ(transport.sent.size(), 1U);

  EXPECT_THAT(test::failure_of([&] { check("connections: {default: {}}"); }).message, HasSubstr("no region is set"));
}

TEST_F(ConnectionCheck, AFaultInTheCredentialsIsNotTakenForAMissingRegion) {
  variables = {{"AWS_WEB_IDENTITY_TOKEN_FILE", "token"}, {"AWS_REGION", "eu-west-1"}};
  const Error error = test::failure_of([&] { check("queues: {a: {arn: 'arn:aws:sqs:us-east-2:123456789012:a'}}"); });
  EXPECT_THAT(error.message, HasSubstr("AWS_ROLE_ARN"));
}

}  // namespace
}  // namespace millrace::admin
