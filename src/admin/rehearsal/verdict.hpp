#pragma once

#include "admin/rehearsal/recording.hpp"

namespace millrace::admin {

/// Each way in which what happened is not what the test expects. One may have several lines.
std::vector<std::string> mismatches(const engine::Expectations& expected, const Recording& recording);

}  // namespace millrace::admin
