#pragma once

#include <string>
#include <string_view>

#include "broker/requests.hpp"

namespace millrace::broker {

// The queue attributes that hold JSON. What is wrong is thrown, in AWS's words.

struct RedrivePolicy {
  std::string target_arn;
  std::uint32_t max_receive_count = 0;
};

RedrivePolicy parse_redrive_policy(std::string_view text);
std::string normalise_redrive_policy(std::string_view text);

std::string normalise_redrive_allow_policy(std::string_view text);
/// `policy` is normalised, or empty.
bool allows_redrive_from(std::string_view policy, std::string_view source_name);

std::string normalise_access_policy(std::string_view text);
/// `policy` may be empty.
std::string with_permission(std::string_view policy, std::string_view queue_arn, const AddPermissionRequest& request);
/// Empty once no statement is left.
std::string without_permission(std::string_view policy, std::string_view label);

/// The name in `arn:PARTITION:sqs:REGION:ACCOUNT:NAME`; empty if it is not such an ARN.
std::string_view name_in_arn(std::string_view arn);

}  // namespace millrace::broker
