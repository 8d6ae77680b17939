#pragma once

#include <set>

#include "base/environment.hpp"
#include "engine/file/definition.hpp"

namespace millrace::admin {

/// Actions that are needed on one resource.
struct Grant {
  /// Whose identity needs it: the role, if the connection has one.
  const engine::ConnectionDefinition* connection;
  std::string resource;
  std::vector<std::string_view> actions;
  /// A policy cannot name a KMS key by its alias, except in a condition.
  std::string key_alias;
};

struct Needs {
  std::vector<Grant> grants;
  /// Where the file does not say enough for the grants to be exact.
  std::set<std::string> notes;
};

struct NeedsOptions {
  /// Of the queues that are given by name, where no `role_arn` tells.
  std::string account;
  /// Adds what it takes to read the depth of each of the file's queues.
  bool metrics = false;
  /// For the region, where a connection has none.
  Environment environment = process_environment;
};

/// What `millrace run` does with AWS, but for assuming roles.
Needs needs_of_pipelines(const engine::Definition& file, const NeedsOptions& options);
/// The same for `millrace plan` and `apply`.
Needs needs_of_provisioning(const engine::Definition& file, const NeedsOptions& options);

}  // namespace millrace::admin
