#pragma once

#include "admin/subject.hpp"
#include "base/task.hpp"

namespace millrace::admin {

/// Logs one line on each `interval` in which something happened or something is wrong. It never ends.
Task<> log_summaries(const Subject& subject, Duration interval);

}  // namespace millrace::admin
