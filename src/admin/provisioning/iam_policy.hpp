#pragma once

#include "admin/provisioning/grants.hpp"

namespace millrace::admin {

/// Which part of a file's needs a policy is for. With neither member set, it is for all of them.
struct PolicyHolder {
  /// Only what is done through this connection: for its role, or else its keys.
  std::string connection;
  /// Only what is done before any role is assumed: assuming them, and the work of connections that have none.
  bool caller = false;
};

/// An IAM policy document, as JSON. Nothing if the holder needs no permission.
std::optional<std::string> iam_policy(const std::vector<Grant>& grants, const PolicyHolder& holder);

}  // namespace millrace::admin
