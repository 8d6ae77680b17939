#include "aws/configuration.hpp"

#include <fmt/core.h>

#include "aws/regions.hpp"
#include "base/text.hpp"
#include "net/url.hpp"

namespace millrace::aws {
namespace {

std::string first_set(std::initializer_list<std::string> choices) {
  for (const std::string& choice : choices) {
    if (!choice.empty()) return choice;
  }
  return {};
}

}  // namespace

std::string Endpoint::url() const {
  return net::to_string(origin) + path;
}

Configuration::Configuration(ConnectionSettings settings, Environment environment)
    : settings_(std::move(settings)), environment_(std::move(environment)) {
  // A secret that was pasted, or mounted from a file, often ends in a line break.
  for (std::string* text :
       {&settings_.region, &settings_.profile, &settings_.access_key_id, &settings_.secret_access_key,
        &settings_.session_token, &settings_.role_arn, &settings_.external_id, &settings_.endpoint}) {
    *text = std::string(trim(*text));
  }
  const SharedFiles files(environment_);
  profile_ = settings_.profile.empty() ? files.profile(first_set({profile_name(), "default"})).value_or(Section{})
                                       : files.required_profile(settings_.profile);
  services_ = files.services(profile_.get("services"));
  check_settings();
}

void Configuration::check_settings() const {
  if (settings_.access_key_id.empty() != settings_.secret_access_key.empty() ||
      (settings_.access_key_id.empty() && !settings_.session_token.empty())) {
    refuse("its keys are incomplete", "Set both `access_key_id` and `secret_access_key`, or neither.");
  }
  if (!settings_.role_arn.empty() &&
      (!settings_.role_arn.starts_with("arn:") || !settings_.role_arn.contains(":role/"))) {
    refuse("`role_arn` is not the ARN of a role", "Write it as arn:aws:iam::ACCOUNT:role/NAME.");
  }
  if (settings_.role_arn.empty() && !settings_.external_id.empty()) {
    refuse("`external_id` is set with no `role_arn`", "Name the role to assume, or remove `external_id`.");
  }
  if (!region().empty() || !custom_url("sqs").empty()) endpoint("sqs", {});
}

std::string Configuration::variable(const std::string& name) const {
  return std::string(trim(environment_(name).value_or("")));
}

std::string Configuration::setting(const std::string& variable_name, const std::string& key) const {
  return first_set({variable(variable_name), profile_.get(key)});
}

std::string Configuration::profile_name() const {
  return first_set({settings_.profile, variable("AWS_PROFILE"), variable("AWS_DEFAULT_PROFILE")});
}

std::string Configuration::region() const {
  return to_lower(first_set({settings_.region, variable("AWS_REGION"), setting("AWS_DEFAULT_REGION", "region")}));
}

bool Configuration::is_on(const std::string& variable_name, const std::string& key) const {
  return equal_ignoring_case(setting(variable_name, key), "true");
}

bool Configuration::wants_fips() const {
  return settings_.fips || is_on("AWS_USE_FIPS_ENDPOINT", "use_fips_endpoint");
}

bool Configuration::wants_dual_stack() const {
  return is_on("AWS_USE_DUALSTACK_ENDPOINT", "use_dualstack_endpoint");
}

std::string Configuration::custom_url(const std::string& service) const {
  if (service == "sqs" && !settings_.endpoint.empty()) return settings_.endpoint;
  // An emulator serves every service on one port, but an endpoint of AWS's own, such as a VPC endpoint, serves one.
  const bool shared =
      !settings_.endpoint.empty() && read_host(net::parse_url(settings_.endpoint).origin.host).service.empty();
  std::string emulator = shared ? settings_.endpoint : "";
  if (is_on("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "ignore_configured_endpoint_urls")) return emulator;
  return first_set({variable("AWS_ENDPOINT_URL_" + to_upper(service)), emulator, variable("AWS_ENDPOINT_URL"),
                    services_.get(service + ".endpoint_url"), profile_.get("endpoint_url")});
}

Endpoint Configuration::custom_endpoint(const std::string& service, const std::string& text, const Place& place) const {
  net::Url url;
  try {
    url = net::parse_url(text);
  } catch (const Error& error) {
    refuse(fmt::format("its {} endpoint is not valid: {}", to_upper(service), error.message), error.solution);
  }
  const HostFacts host = read_host(url.origin.host);
  if (wants_fips() && !host.fips && !host.region.starts_with("us-gov-")) {
    refuse("FIPS is asked for, but its custom endpoint is not a FIPS one",
           "Remove the endpoint, or `fips` and AWS_USE_FIPS_ENDPOINT.");
  }
  std::string path(net::path_of(url.target));
  if (path.ends_with('/')) path.pop_back();
  return {.service = service,
          .region = first_set({host.region, place.region, region(), "us-east-1"}),
          .origin = url.origin,
          .host = net::host_header(url.origin),
          .path = std::move(path),
          .is_custom = true};
}

Endpoint Configuration::endpoint(const std::string& service, const Place& place) const {
  if (const std::string url = custom_url(service); !url.empty()) return custom_endpoint(service, url, place);
  const std::string chosen = first_set({place.region, region()});
  if (chosen.empty())
    refuse("no region is set", "Set the connection's `region` or AWS_REGION, or give the queue's URL or ARN.");
  if (!is_region(chosen)) {
    refuse(fmt::format("`{}` is not the code of a region", chosen), "Use a code such as eu-west-1, or set `endpoint`.");
  }
  const std::string host = regional_host(service, chosen, {place.fips || wants_fips(), wants_dual_stack()});
  return {.service = service, .region = chosen, .origin = {true, host, 443}, .host = host};
}

void Configuration::refuse(std::string_view problem, std::string fix) const {
  throw Error(ErrorType::configuration, fmt::format("connection `{}`: {}", settings_.name, problem), std::move(fix));
}

}  // namespace millrace::aws
