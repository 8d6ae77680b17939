#pragma once

#include <string>
#include <vector>

#include "aws/caller.hpp"

/// The places that hand out temporary credentials. No failure of theirs quotes a token or a key.
namespace millrace::aws {

/// What fetching credentials needs. It outlives each fetch.
struct SourceContext {
  Loop& loop;
  net::HttpTransport& transport;
  const Configuration& configuration;
  Caller& caller;
  /// Of the first queue that was called: where STS is asked if no region is set.
  Place place;
};

struct Role {
  std::string arn;
  // Each of these may be empty.
  std::string external_id;
  std::string session_name;
  std::string duration_seconds;
};

Task<Credentials> assume_role(SourceContext& context, Role role, Credentials base);
/// Reads the file each time, since it is rotated.
Task<Credentials> assume_role_with_web_identity(SourceContext& context, Role role, std::string token_file);

bool has_container_credentials(const Configuration& configuration);
/// ECS, and EKS Pod Identity.
Task<Credentials> fetch_from_container(SourceContext& context);

bool may_ask_instance(const Configuration& configuration);
/// EC2's metadata service, version 2 only.
Task<Credentials> fetch_from_instance(SourceContext& context);

/// Runs a program that prints credentials. `source` names it, and `fix` says what to do if it fails.
Task<Credentials> fetch_from_process(SourceContext& context, std::vector<std::string> command, std::string source,
                                     std::string fix);
/// Splits at spaces, with a shell's quotes and backslashes, and expands nothing.
std::vector<std::string> split_command(std::string_view line);

}  // namespace millrace::aws
