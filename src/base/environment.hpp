#pragma once

#include <cstdlib>
#include <functional>
#include <optional>
#include <string>

namespace millrace {

/// Looks a variable up. It is passed in, so that tests need not change the process's own.
using Environment = std::function<std::optional<std::string>(const std::string& name)>;

inline std::optional<std::string> process_environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

}  // namespace millrace
