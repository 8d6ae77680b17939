#include <array>

#include <fmt/core.h>

#include "aws/credential_sources.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "net/url.hpp"

namespace millrace::aws {
namespace {

Endpoint sts_endpoint(const SourceContext& context) {
  Place place = context.place;
  if (!context.configuration.region().empty()) place.region.clear();
  return context.configuration.endpoint("sts", place);
}

net::FormFields role_fields(const SourceContext& context, const std::string& action, const Role& role) {
  const auto seconds = std::chrono::floor<Seconds>(context.loop.wall_time()).time_since_epoch().count();
  net::FormFields fields{
      {"Action", action},
      {"Version", "2011-06-15"},
      {"RoleArn", role.arn},
      {"RoleSessionName", role.session_name.empty() ? fmt::format("millrace-{}", seconds) : role.session_name}};
  if (!role.duration_seconds.empty()) fields.emplace_back("DurationSeconds", role.duration_seconds);
  return fields;
}

Credentials read_sts_reply(std::string_view xml, const Role& role) {
  Credentials credentials{xml_text(xml, "AccessKeyId"), xml_text(xml, "SecretAccessKey"), xml_text(xml, "SessionToken"),
                          parse_rfc3339(xml_text(xml, "Expiration")), "the role " + role.arn};
  if (credentials.access_key_id.empty() || credentials.secret_access_key.empty() || !credentials.expires_at) {
    throw Error(ErrorType::corrupt_reply, "the reply is not STS's", "Check AWS_ENDPOINT_URL_STS and any proxy.");
  }
  return credentials;
}

/// `secret` is among the fields. `fix` is for when the role is denied.
Task<Credentials> ask_sts(SourceContext& context, const Role& role, const net::FormFields& fields,
                          CredentialCache* base, std::string_view secret, std::string fix) {
  const Endpoint endpoint = sts_endpoint(context);
  Call call{.endpoint = endpoint,
            .request = {"POST",
                        endpoint.path + "/",
                        {{"Host", endpoint.host}, {"Content-Type", "application/x-www-form-urlencoded; charset=utf-8"}},
                        net::encode_form(fields)},
            .timeout = context.configuration.settings().timeout};
  try {
    co_return read_sts_reply((co_await context.caller.call(context.transport, call, base)).body, role);
  } catch (Error& error) {
    if (!error.aws_code.empty()) make_discreet(error, std::array{secret});
    // The role is the trouble, not a permission on the queue that was being called.
    if (error.type == ErrorType::access_denied || error.type == ErrorType::invalid_request ||
        (error.type == ErrorType::auth && base == nullptr)) {
      error.type = ErrorType::auth;
      error.solution = std::move(fix);
    }
    error.message = fmt::format("the role {} could not be assumed: {}", role.arn, error.message);
    throw;
  }
}

}  // namespace

Task<Credentials> assume_role(SourceContext& context, Role role, Credentials base) {
  net::FormFields fields = role_fields(context, "AssumeRole", role);
  if (!role.external_id.empty()) fields.emplace_back("ExternalId", role.external_id);
  CredentialCache keys(context.loop, context.caller.clock(), [&base]() -> Task<Credentials> { co_return base; });
  co_return co_await ask_sts(
      context, role, fields, &keys, role.external_id,
      fmt::format("Check the role's ARN and external id, and that its trust policy allows sts:AssumeRole to {}.",
                  base.source));
}

Task<Credentials> assume_role_with_web_identity(SourceContext& context, Role role, std::string token_file) {
  const std::string token(trim(read_file(token_file)));
  net::FormFields fields = role_fields(context, "AssumeRoleWithWebIdentity", role);
  fields.emplace_back("WebIdentityToken", token);
  co_return co_await ask_sts(
      context, role, fields, nullptr, token,
      fmt::format("Check that {} is current, and that the role's trust policy accepts its issuer and subject.",
                  token_file));
}

}  // namespace millrace::aws
