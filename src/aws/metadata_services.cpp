#include <fmt/core.h>

#include "aws/credential_document.hpp"
#include "aws/credential_sources.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "net/address.hpp"
#include "net/url.hpp"

namespace millrace::aws {
namespace {

constexpr Duration container_timeout = 2s;
/// Short, because off EC2 nothing answers at all.
constexpr Duration instance_timeout = 1s;
constexpr int most_attempts = 3;

Task<std::string> ask_metadata(SourceContext& context, const net::Origin& origin, net::HttpRequest request,
                               Duration timeout) {
  for (int number = 1;; ++number) {
    Result<net::HttpResponse> reply = co_await attempt(context.transport.send(origin, request, timeout));
    if (reply.ok() && reply.value().status == 200) co_return std::move(reply.value().body);
    const bool may_pass = !reply.ok() || reply.value().status == 429 || reply.value().status >= 500;
    if (!may_pass || number == most_attempts) {
      throw Error(ErrorType::auth, reply.ok() ? fmt::format("{} answered with HTTP status {}", net::to_string(origin),
                                                            reply.value().status)
                                              : reply.error().message);
    }
    co_await Sleep(context.loop, context.loop.random().between(50ms, 150ms));
  }
}

net::Url container_url(const Configuration& configuration) {
  const std::string relative = configuration.variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
  const net::Url url = net::parse_url(relative.empty() ? configuration.variable("AWS_CONTAINER_CREDENTIALS_FULL_URI")
                                                       : "http://169.254.170.2" + relative);
  const std::string& host = url.origin.host;
  if (url.origin.tls || net::is_loopback(host) || host == "169.254.170.2" || host == "169.254.170.23" ||
      host == "fd00:ec2::23") {
    return url;
  }
  throw Error(ErrorType::auth,
              fmt::format("{} is plain HTTP, and is neither loopback nor the agent of ECS or EKS", host));
}

std::string container_token(const Configuration& configuration) {
  const std::string file = configuration.variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
  return file.empty() ? configuration.variable("AWS_CONTAINER_AUTHORIZATION_TOKEN")
                      : std::string(trim(read_file(file)));
}

std::string custom_instance_url(const Configuration& configuration) {
  return configuration.setting("AWS_EC2_METADATA_SERVICE_ENDPOINT", "ec2_metadata_service_endpoint");
}

net::Origin instance_origin(const Configuration& configuration) {
  if (const std::string url = custom_instance_url(configuration); !url.empty()) return net::parse_url(url).origin;
  const std::string mode =
      configuration.setting("AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE", "ec2_metadata_service_endpoint_mode");
  return {.host = equal_ignoring_case(mode, "IPv6") ? "fd00:ec2::254" : "169.254.169.254"};
}

}  // namespace

bool has_container_credentials(const Configuration& configuration) {
  return !configuration.variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI").empty() ||
         !configuration.variable("AWS_CONTAINER_CREDENTIALS_FULL_URI").empty();
}

Task<Credentials> fetch_from_container(SourceContext& context) {
  std::string document;
  try {
    const net::Url url = container_url(context.configuration);
    net::HttpRequest request{.target = url.target};
    if (std::string token = container_token(context.configuration); !token.empty()) {
      request.headers.emplace_back("Authorization", std::move(token));
    }
    document = co_await ask_metadata(context, url.origin, std::move(request), container_timeout);
  } catch (const Error& error) {
    throw Error(ErrorType::auth, "the container's credentials could not be fetched: " + error.message,
                "Check the task's or pod's role, and the AWS_CONTAINER_* variables.");
  }
  co_return read_credential_document(document, "the container's role");
}

bool may_ask_instance(const Configuration& configuration) {
  const auto forbids = [](const Environment& environment) {
    return equal_ignoring_case(trim(environment("AWS_EC2_METADATA_DISABLED").value_or("")), "true");
  };
  // The process's own switch guards the real address, whatever environment was passed in.
  return !forbids(configuration.environment()) &&
         (!custom_instance_url(configuration).empty() || !forbids(process_environment));
}

Task<Credentials> fetch_from_instance(SourceContext& context) {
  const net::Origin origin = instance_origin(context.configuration);
  net::HttpRequest request{"PUT", "/latest/api/token", {{"X-aws-ec2-metadata-token-ttl-seconds", "300"}}};
  const std::string token = co_await ask_metadata(context, origin, request, instance_timeout);

  request = {
      "GET", "/latest/meta-data/iam/security-credentials/", {{"X-aws-ec2-metadata-token", std::string(trim(token))}}};
  const std::string roles = co_await ask_metadata(context, origin, request, instance_timeout);
  request.target += trim(split(roles, '\n').front());
  co_return read_credential_document(co_await ask_metadata(context, origin, request, instance_timeout),
                                     "the instance's role");
}

}  // namespace millrace::aws
