#pragma once

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/time.hpp"
#include "script/limits.hpp"

namespace millrace::script {

inline Error timeout_failure(Duration timeout) {
  return {ErrorType::script_timeout, "the script ran past its timeout of " + format_duration(timeout)};
}

inline Error memory_failure() {
  return {ErrorType::limit,
          fmt::format("the script needs over the limit of {} MiB of memory", limits::memory_bytes >> 20),
          "Look for a loop that keeps adding to an array or a string, or move the work to an exec step."};
}

}  // namespace millrace::script
