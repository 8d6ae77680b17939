#pragma once

#include "base/task.hpp"
#include "engine/file/definition.hpp"
#include "sqs/api.hpp"

namespace millrace::engine {

/// The file's queues, with each dead-letter queue before those that use it.
std::vector<const QueueDefinition*> in_creation_order(const Definition& file);

/// What the queue would be called with `fifo` the other way. Nothing if that name is too long.
std::optional<std::string> name_of_other_type(const QueueDefinition& queue);

/// As `api` gives it. Empty if the queue has no `dead_letter`.
Task<std::string> dead_letter_arn(sqs::Api& api, const QueueDefinition& queue, const Definition& file);

/// Creates the queues that live on the embedded broker, and brings the settings of the managed ones up to date.
Task<> provision_embedded(const Definition& file, const std::function<sqs::Api&()>& broker);

}  // namespace millrace::engine
