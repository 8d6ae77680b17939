#pragma once

#include "admin/watch/failure_record.hpp"
#include "admin/watch/queue_census.hpp"

namespace millrace::admin {

/// The body of `/metrics`. It only reads what the engine counts anyway, so a message pays nothing for it.
std::string metrics_text(const Subject& subject, const FailureRecord& failures, const std::vector<QueueCount>& queues);

}  // namespace millrace::admin
