#pragma once

#include <string>

#include "base/time.hpp"

namespace millrace::aws {

/// One entry of a file's `connections`. What is empty comes from AWS's usual variables and files.
struct ConnectionSettings {
  /// For messages.
  std::string name = "default";
  std::string region;
  std::string profile;
  std::string access_key_id;
  std::string secret_access_key;
  std::string session_token;
  std::string role_arn;
  std::string external_id;
  std::string endpoint;
  bool fips = false;
  /// Of one attempt at a call. A long poll's wait is added to it.
  Duration timeout = 10s;
};

}  // namespace millrace::aws
