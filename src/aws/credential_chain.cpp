#include "aws/credential_chain.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"

namespace millrace::aws {
namespace {

std::optional<Credentials> keys_if_set(Credentials keys) {
  if (keys.access_key_id.empty() && keys.secret_access_key.empty()) return std::nullopt;
  if (keys.access_key_id.empty() || keys.secret_access_key.empty()) {
    throw Error(ErrorType::auth, fmt::format("{} has only one half of an access key", keys.source),
                "Set both the access key id and the secret access key.");
  }
  return keys;
}

std::optional<Credentials> keys_of_environment(const Configuration& configuration) {
  return keys_if_set({.access_key_id = configuration.variable("AWS_ACCESS_KEY_ID"),
                      .secret_access_key = configuration.variable("AWS_SECRET_ACCESS_KEY"),
                      .session_token = configuration.variable("AWS_SESSION_TOKEN"),
                      .source = "the environment"});
}

std::optional<Credentials> keys_of_profile(const Section& profile) {
  return keys_if_set({.access_key_id = profile.get("aws_access_key_id"),
                      .secret_access_key = profile.get("aws_secret_access_key"),
                      .session_token = profile.get("aws_session_token"),
                      .source = fmt::format("the profile `{}`", profile.name)});
}

[[noreturn]] void refuse_profile(const Section& profile, std::string_view problem, std::string fix) {
  throw Error(ErrorType::configuration, fmt::format("the profile `{}` {}", profile.name, problem), std::move(fix));
}

/// Follows one profile through those that it names.
class ProfileChain {
 public:
  ProfileChain(SourceContext& context, const SharedFiles& files) : context_(context), files_(files) {}

  /// Nothing if the profile names no source.
  Task<std::optional<Credentials>> follow(Section profile) {
    // As a source, a profile's own keys come before its role, so that it may be its own source.
    const std::optional<Credentials> keys = keys_of_profile(profile);
    if (keys && !visited_.empty()) co_return keys;
    const bool is_repeat = std::count(visited_.begin(), visited_.end(), profile.name) != 0;
    visited_.push_back(profile.name);
    if (is_repeat)
      refuse_profile(profile, "is its own source: " + join(visited_, " -> "), "End the chain at a profile with keys.");

    if (!profile.get("role_arn").empty()) co_return co_await assume(profile);
    if (!profile.get("sso_session").empty() || !profile.get("sso_start_url").empty())
      co_return co_await ask_cli(profile, "sso login");
    if (keys) co_return keys;
    if (!profile.get("login_session").empty()) co_return co_await ask_cli(profile, "login");
    if (profile.get("credential_process").empty()) co_return std::nullopt;
    co_return co_await fetch_from_process(context_, split_command(profile.get("credential_process")),
                                          fmt::format("the credential_process of the profile `{}`", profile.name),
                                          "Run that command yourself to see why.");
  }

 private:
  Task<Credentials> assume(const Section& profile) {
    const Role role{profile.get("role_arn"), profile.get("external_id"), profile.get("role_session_name"),
                    profile.get("duration_seconds")};
    if (const std::string file = profile.get("web_identity_token_file"); !file.empty()) {
      co_return co_await assume_role_with_web_identity(context_, role, file);
    }
    if (!profile.get("mfa_serial").empty()) {
      refuse_profile(profile, "needs an MFA code, which Millrace cannot ask for",
                     "Use a credential_process that handles MFA, or put a session's keys in the environment.");
    }
    co_return co_await assume_role(context_, role, co_await base_of(profile));
  }

  Task<Credentials> base_of(const Section& profile) {
    const std::string source = profile.get("credential_source");
    std::optional<Credentials> base;
    if (const std::string name = profile.get("source_profile"); !name.empty()) {
      base = co_await follow(files_.required_profile(name));
    } else if (equal_ignoring_case(source, "Environment")) {
      base = keys_of_environment(context_.configuration);
    } else if (equal_ignoring_case(source, "EcsContainer") && has_container_credentials(context_.configuration)) {
      base = co_await fetch_from_container(context_);
    } else if (equal_ignoring_case(source, "Ec2InstanceMetadata") && may_ask_instance(context_.configuration)) {
      base = co_await fetch_from_instance(context_);
    }
    if (!base) {
      refuse_profile(profile, "has a role, but no credentials to assume it with",
                     "Give it a source_profile that has some, or a credential_source that is available here.");
    }
    co_return std::move(*base);
  }

  /// The AWS CLI owns the tokens that its logins cache.
  Task<Credentials> ask_cli(const Section& profile, std::string_view login) {
    return fetch_from_process(
        context_, {"aws", "configure", "export-credentials", "--profile", profile.name, "--format", "process"},
        fmt::format("`aws configure export-credentials` for the profile `{}`", profile.name),
        fmt::format("Run `aws {} --profile {}`, with version 2.9 or later of the AWS CLI on PATH.", login,
                    profile.name));
  }

  SourceContext& context_;
  const SharedFiles& files_;
  std::vector<std::string> visited_;
};

Task<std::optional<Credentials>> from_shared_files(SourceContext& context) {
  const SharedFiles files(context.configuration.environment());
  const std::string name = context.configuration.profile_name();
  const Section profile = name.empty() ? files.profile("default").value_or(Section{}) : files.required_profile(name);
  ProfileChain chain(context, files);
  co_return co_await chain.follow(profile);
}

Task<Credentials> from_instance_or_fail(SourceContext& context) {
  std::string instance = "AWS_EC2_METADATA_DISABLED is set";
  if (may_ask_instance(context.configuration)) {
    Result<Credentials> fetched = co_await attempt(fetch_from_instance(context));
    if (fetched.ok()) co_return std::move(fetched.value());
    instance = fetched.error().message;
  }
  throw Error(ErrorType::auth,
              fmt::format("connection `{}` found no credentials in its settings, the environment, the shared files, a "
                          "container or an instance ({})",
                          context.configuration.settings().name, instance),
              "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, name a `profile`, or give the machine a role.");
}

Task<Credentials> find_base(SourceContext& context) {
  const Configuration& configuration = context.configuration;
  const ConnectionSettings& settings = configuration.settings();
  std::optional<Credentials> found =
      keys_if_set({settings.access_key_id, settings.secret_access_key, settings.session_token, std::nullopt,
                   fmt::format("connection `{}`", settings.name)});
  if (!found && settings.profile.empty()) found = keys_of_environment(configuration);
  if (!found) found = co_await from_shared_files(context);
  if (found) co_return std::move(*found);

  if (const std::string file = configuration.variable("AWS_WEB_IDENTITY_TOKEN_FILE"); !file.empty()) {
    const Role role{.arn = configuration.variable("AWS_ROLE_ARN"),
                    .session_name = configuration.variable("AWS_ROLE_SESSION_NAME")};
    if (role.arn.empty()) {
      throw Error(ErrorType::configuration, "AWS_WEB_IDENTITY_TOKEN_FILE is set, but AWS_ROLE_ARN is not",
                  "Set both, or neither.");
    }
    co_return co_await assume_role_with_web_identity(context, role, file);
  }
  if (has_container_credentials(configuration)) co_return co_await fetch_from_container(context);
  co_return co_await from_instance_or_fail(context);
}

}  // namespace

Task<Credentials> find_credentials(SourceContext& context) {
  Credentials base = co_await find_base(context);
  const ConnectionSettings& settings = context.configuration.settings();
  if (settings.role_arn.empty()) co_return base;
  const Role role{settings.role_arn, settings.external_id, context.configuration.variable("AWS_ROLE_SESSION_NAME")};
  co_return co_await assume_role(context, role, std::move(base));
}

}  // namespace millrace::aws
