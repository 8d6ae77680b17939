#pragma once

#include <string>
#include <string_view>

namespace millrace::aws {

/// True for what has the form of one: `eu-west-1`, `us-gov-east-1`. Regions come from messages too, and become part
/// of a host name, so nothing else may pass.
bool is_region(std::string_view text);

/// As ARNs have it: `aws`, `aws-cn`, `aws-us-gov`.
std::string_view partition_of(std::string_view region);

struct HostVariant {
  bool fips = false;
  bool dual_stack = false;
};

/// `sqs.eu-west-1.amazonaws.com`, for `sqs`, `sts` or `s3` in any partition.
std::string regional_host(std::string_view service, std::string_view region, HostVariant variant);

/// What one of AWS's own host names says. All is empty for any other.
struct HostFacts {
  std::string service;
  std::string region;
  bool fips = false;
};

HostFacts read_host(std::string_view host);

}  // namespace millrace::aws
