#include "aws/regions.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace millrace::aws {
namespace {

struct Partition {
  std::string_view region_prefix;
  std::string_view name;
  std::string_view domain;
  std::string_view dual_stack_domain;
};

/// The last takes every other region.
constexpr std::array<Partition, 8> partitions{{
    {"cn-", "aws-cn", "amazonaws.com.cn", "api.amazonwebservices.com.cn"},
    {"eusc-", "aws-eusc", "amazonaws.eu", "api.amazonwebservices.eu"},
    {"us-iso-", "aws-iso", "c2s.ic.gov", "api.aws.ic.gov"},
    {"us-isob-", "aws-iso-b", "sc2s.sgov.gov", "api.aws.scloud"},
    {"eu-isoe-", "aws-iso-e", "cloud.adc-e.uk", "api.cloud-aws.adc-e.uk"},
    {"us-isof-", "aws-iso-f", "csp.hci.ic.gov", "api.aws.hci.ic.gov"},
    {"us-gov-", "aws-us-gov", "amazonaws.com", "api.aws"},
    {"", "aws", "amazonaws.com", "api.aws"},
}};

const Partition& find_partition(std::string_view region) {
  return *std::find_if(partitions.begin(), partitions.end(),
                       [region](const Partition& candidate) { return region.starts_with(candidate.region_prefix); });
}

bool consists_of(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

bool is_within(std::string_view host, std::string_view domain) {
  return host.size() > domain.size() && host.ends_with(domain) && host[host.size() - domain.size() - 1] == '.';
}

}  // namespace

bool is_region(std::string_view text) {
  const std::vector<std::string_view> words = split(text, '-');
  const auto is_word = [](std::string_view word) { return consists_of(word, "abcdefghijklmnopqrstuvwxyz"); };
  return text.size() <= 32 && words.size() >= 3 && words.front().size() <= 4 &&
         std::all_of(words.begin(), words.end() - 1, is_word) && consists_of(words.back(), "0123456789");
}

std::string_view partition_of(std::string_view region) {
  return find_partition(region).name;
}

std::string regional_host(std::string_view service, std::string_view region, HostVariant variant) {
  if (!is_region(region)) {
    throw Error(ErrorType::configuration, "the region is not the code of an AWS region",
                "Set `region` or AWS_REGION to a code such as eu-west-1, or set `endpoint`.");
  }
  const Partition& partition = find_partition(region);
  if (service == "s3") {
    return fmt::format("s3{}{}.{}.{}", variant.fips ? "-fips" : "", variant.dual_stack ? ".dualstack" : "", region,
                       partition.domain);
  }
  // GovCloud's ordinary endpoints are its FIPS ones.
  const bool named_fips = variant.fips && (variant.dual_stack || !region.starts_with("us-gov-"));
  return fmt::format("{}{}.{}.{}", service, named_fips ? "-fips" : "", region,
                     variant.dual_stack ? partition.dual_stack_domain : partition.domain);
}

HostFacts read_host(std::string_view host) {
  const auto holds_host = [host](const Partition& partition) {
    return is_within(host, partition.domain) || is_within(host, partition.dual_stack_domain);
  };
  if (std::none_of(partitions.begin(), partitions.end(), holds_host)) return {};
  HostFacts facts;
  for (std::string_view label : split(host, '.')) {
    if (is_region(label) && !label.starts_with("vpce-")) facts.region = label;
    const bool fips = label.ends_with("-fips");
    if (fips) label.remove_suffix(5);
    if (label == "sqs" || label == "sts" || label == "s3" || label == "queue") {
      facts.service = label == "queue" ? "sqs" : label;
      facts.fips = fips;
    }
  }
  // The global endpoints of old.
  if (facts.region.empty()) facts.region = "us-east-1";
  return facts.service.empty() ? HostFacts{} : facts;
}

}  // namespace millrace::aws
