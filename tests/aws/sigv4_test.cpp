#include "aws/sigv4.hpp"

#include "aws/configuration.hpp"
#include "aws/connection.hpp"
#include "aws/fixture.hpp"
#include "aws/regions.hpp"
#include "aws/s3_endpoint.hpp"
#include "base/file.hpp"
#include "base/value.hpp"
#include "support/temp_folder.hpp"

namespace millrace::aws {
namespace {

using testing::HasSubstr;

WallTime signing_time() {
  return *parse_rfc3339("2027-01-04T18:26:05Z");
}

Credentials example_keys(std::string token = {}) {
  return {"AKIDEXAMPLE", "secret/key+1", std::move(token)};
}

std::string_view fault_of(const net::HttpRequest& request, std::string_view service = "sqs", Seconds later = 0s) {
  const SecretLookup secret_of = [](std::string_view id) {
    return id == "AKIDEXAMPLE" ? std::optional(example_keys().secret_access_key) : std::nullopt;
  };
  return Signer().verify(request, service, secret_of, signing_time() + later).value_or(SignatureFault{"none"}).code;
}

std::string text_of(const Value& object, std::string_view name) {
  return std::string(object.member(name)->bytes());
}

net::HttpRequest request_of(const Value& vector, std::string_view form) {
  const Value part = *vector.member(form);
  net::HttpRequest request{text_of(vector, "method"), text_of(part, "target"), {}, text_of(vector, "body")};
  for (const auto& [name, value] : part.member("headers")->members()) request.headers.emplace_back(name, value.bytes());
  return request;
}

TEST(Signer, AgreesWithBotocoreInBothDirections) {
  const std::vector<Value> vectors =
      Value::from_json(read_file(MILLRACE_SOURCE_DIR "/tests/aws/sigv4_vectors.json")).elements();
  ASSERT_EQ(vectors.size(), 9U);
  Signer signer;
  for (const Value& vector : vectors) {
    const std::string service = text_of(vector, "service");
    const Credentials keys = example_keys(text_of(vector, "token"));
    const net::HttpRequest theirs = request_of(vector, "signed");
    net::HttpRequest ours = request_of(vector, "plain");
    if (text_of(vector, "presigned") == "true") {
      signer.presign(ours, keys, {"eu-west-1", service}, signing_time(), 600s);
    } else {
      signer.sign(ours, example_keys("an earlier token"), {"us-east-1", service}, signing_time() - 24h);
      signer.sign(ours, keys, {"eu-west-1", service}, signing_time());
    }
    EXPECT_EQ(ours.target, theirs.target);
    EXPECT_THAT(ours.headers, testing::UnorderedElementsAreArray(theirs.headers));
    EXPECT_EQ(fault_of(theirs, service), "none") << theirs.target;
  }
}

TEST(Signer, RefusesWhatWasChangedOrIsOutOfDate) {
  const net::HttpRequest plain{"POST", "/q?a=1", {{"Host", "h"}, {"X-Amz-Target", "AmazonSQS.ListQueues"}}, "{}"};
  const auto signed_by = [&plain](const Credentials& keys) {
    net::HttpRequest request = plain;
    Signer().sign(request, keys, {"eu-west-1", "sqs"}, signing_time());
    return request;
  };
  const net::HttpRequest good = signed_by(example_keys());
  std::vector<net::HttpRequest> changed(6, good);
  changed[0].body = "[]";
  changed[1].target = "/q?a=2";
  changed[2].method = "GET";
  changed[3].headers[1].second = "AmazonSQS.PurgeQueue";
  changed[4].headers.emplace_back("x-amz-target", "AmazonSQS.PurgeQueue");
  changed[5] = signed_by({"AKIDEXAMPLE", "wrong"});
  for (const net::HttpRequest& request : changed) EXPECT_EQ(fault_of(request), "SignatureDoesNotMatch");

  EXPECT_EQ(fault_of(good, "sqs", 14min), "none");
  EXPECT_EQ(fault_of(good, "sqs", 16min), "SignatureDoesNotMatch");
  EXPECT_EQ(fault_of(good, "sqs", -16min), "SignatureDoesNotMatch");
  EXPECT_EQ(fault_of(good, "sts"), "SignatureDoesNotMatch");
  EXPECT_EQ(fault_of(plain), "MissingAuthenticationToken");
  EXPECT_EQ(fault_of(signed_by({"OTHER", "secret"})), "InvalidClientTokenId");

  const std::string header = good.headers.back().second;
  for (std::size_t size = 0; size < header.size(); ++size) {
    net::HttpRequest cut = good;
    cut.headers.back().second = header.substr(0, size);
    EXPECT_NE(fault_of(cut), "none");
  }
}

TEST(Signer, APresignedUrlLastsItsLifetimeAndServesOnlyItsOwnAction) {
  net::HttpRequest request{"GET", "/?Action=ListQueues", {{"Host", "h"}}};
  Signer().presign(request, example_keys(), {"eu-west-1", "sqs"}, signing_time(), 1h);
  EXPECT_EQ(fault_of(request, "sqs", 59min), "none");
  EXPECT_EQ(fault_of(request, "sqs", 61min), "SignatureDoesNotMatch");
  request.headers.emplace_back("X-Amz-Target", "AmazonSQS.PurgeQueue");
  EXPECT_EQ(fault_of(request), "IncompleteSignature");
}

TEST(Regions, EachPartitionHasItsHostsAndTheyReadBack) {
  const std::vector<std::tuple<std::string, std::string, HostVariant, std::string>> cases{
      {"sqs", "eu-west-1", {}, "sqs.eu-west-1.amazonaws.com"},
      {"sqs", "us-east-2", {true, true}, "sqs-fips.us-east-2.api.aws"},
      {"sqs", "us-gov-west-1", {.fips = true}, "sqs.us-gov-west-1.amazonaws.com"},
      {"sts", "cn-north-1", {}, "sts.cn-north-1.amazonaws.com.cn"},
      {"sqs", "cn-north-1", {.dual_stack = true}, "sqs.cn-north-1.api.amazonwebservices.com.cn"},
      {"sqs", "eusc-de-east-1", {}, "sqs.eusc-de-east-1.amazonaws.eu"},
      {"sqs", "us-isob-east-1", {}, "sqs.us-isob-east-1.sc2s.sgov.gov"},
      {"s3", "us-gov-west-1", {true, true}, "s3-fips.dualstack.us-gov-west-1.amazonaws.com"}};
  for (const auto& [service, region, variant, host] : cases) {
    EXPECT_EQ(regional_host(service, region, variant), host);
    EXPECT_EQ(read_host(host).service, service);
    EXPECT_EQ(read_host(host).region, region);
  }
  EXPECT_EQ(partition_of("us-gov-east-1"), "aws-us-gov");
  for (const char* text : {"", "s3", "s3-us-west-2", "eu-west", "eu-west-1.other.test/", "eu--1"})
    EXPECT_FALSE(is_region(text));
  EXPECT_EQ(read_host("sqs.eu-west-1.amazonaws.com.other.test").region, "");
}

TEST(Configuration, ChoosesEndpointsInTheUsualOrder) {
  const test::TempFolder folder;
  test::Variables variables{
      {"AWS_CONFIG_FILE", folder.write("config",
                                       "\xEF\xBB\xBF[default]\r\nregion = eu-west-1 # home\r\n"
                                       "services = local\r\nendpoint_url = http://profile.test\r\n"
                                       "[services local]\r\nsqs =\r\n  endpoint_url = http://nested.test\r\n")}};
  const auto url = [&variables](const std::string& service, const std::string& own = {}) {
    return Configuration({.endpoint = own}, test::environment_of(variables)).endpoint(service, {}).url();
  };
  EXPECT_EQ(url("sts"), "http://profile.test");
  EXPECT_EQ(url("sqs"), "http://nested.test");
  variables["AWS_ENDPOINT_URL"] = "http://all.test/";
  EXPECT_EQ(url("sqs"), "http://all.test");
  variables["AWS_ENDPOINT_URL_SQS"] = "http://sqs.test/base/";
  EXPECT_EQ(url("sqs"), "http://sqs.test/base");
  EXPECT_EQ(url("sqs", "http://own.test:1\n"), "http://own.test:1");
  EXPECT_EQ(url("s3", "http://own.test:1"), "http://own.test:1");
  variables["AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"] = "TRUE";
  EXPECT_EQ(url("sqs"), "https://sqs.eu-west-1.amazonaws.com");
  EXPECT_EQ(url("sts", "https://vpce-1.sqs.eu-west-1.vpce.amazonaws.com"), "https://sts.eu-west-1.amazonaws.com");
}

TEST(Configuration, RefusesSettingsThatCannotWork) {
  const test::Variables none;
  const std::vector<std::pair<ConnectionSettings, std::string>> cases{
      {{.region = "Ireland"}, "eu-west-1"},
      {{.profile = "missing"}, "[profile missing]"},
      {{.access_key_id = "id"}, "secret_access_key"},
      {{.role_arn = "orders"}, "arn:aws:iam"},
      {{.external_id = "id"}, "role_arn"},
      {{.endpoint = "localhost:9324"}, "http://"},
      {{.endpoint = "http://own.test", .fips = true}, "FIPS"}};
  for (const auto& [settings, text] : cases) {
    EXPECT_THAT(test::failure_of([&] { Configuration(settings, test::environment_of(none)); }).describe(),
                HasSubstr(text));
  }
}

TEST(HttpOptions, TakeTheProxyAndTheFirstBundleThatIsNamed) {
  const test::TempFolder folder;
  test::Variables variables{{"HTTPS_PROXY", "http://proxy.test:3128"}, {"SSL_CERT_FILE", "system.pem"}};
  const auto options = [&variables] { return http_options({}, test::environment_of(variables)); };
  EXPECT_EQ(options().https_proxy, "http://proxy.test:3128");
  EXPECT_EQ(options().ca_bundle, "system.pem");
  variables["AWS_CONFIG_FILE"] = folder.write("config", "[default]\nca_bundle = profile.pem\n");
  EXPECT_EQ(options().ca_bundle, "profile.pem");
  variables["AWS_CA_BUNDLE"] = "own.pem";
  EXPECT_EQ(options().ca_bundle, "own.pem");
}

TEST(BucketEndpoint, IsAHostWhereThatCanWork) {
  const test::Variables none;
  const Endpoint s3 = Configuration({.region = "eu-west-1"}, test::environment_of(none)).endpoint("s3", {});
  EXPECT_EQ(bucket_endpoint(s3, "a-b").url(), "https://a-b.s3.eu-west-1.amazonaws.com");
  EXPECT_EQ(bucket_endpoint(s3, "a.b").url(), "https://s3.eu-west-1.amazonaws.com/a.b");
  for (const char* name : {"", "..", "other.test/", "a?b"}) {
    EXPECT_EQ(test::failure_of([&] { bucket_endpoint(s3, name); }).type, ErrorType::invalid_request);
  }
}

}  // namespace
}  // namespace millrace::aws
