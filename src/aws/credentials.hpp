#pragma once

#include <optional>
#include <string>

#include "base/time.hpp"

namespace millrace::aws {

struct Credentials {
  std::string access_key_id;
  std::string secret_access_key;
  std::string session_token;
  std::optional<WallTime> expires_at;
  /// For messages: `the environment`, `the role arn:...`.
  std::string source;
};

}  // namespace millrace::aws
