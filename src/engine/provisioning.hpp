#pragma once

#include "base/task.hpp"
#include "engine/file/definition.hpp"
#include "sqs/api.hpp"

namespace millrace::engine {

/// The file's queues, with each dead-letter queue before those that use it.
std::vector<const QueueDefinition*> in_creation_order(const Definition& file);

/// Creates the queues that live on the embedded broker, and brings the settings of the managed ones up to date.
Task<> provision_embedded(const Definition& file, const std::function<sqs::Api&()>& broker);

}  // namespace millrace::engine
