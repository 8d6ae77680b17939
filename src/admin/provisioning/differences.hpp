#pragma once

#include "admin/provisioning/plan.hpp"

namespace millrace::admin {

/// Holds the key that a queue was applied under. With no state file, it is how a change of name shows.
constexpr std::string_view key_tag = "millrace:key";

/// A queue as SQS has it.
struct QueueState {
  sqs::StringMap attributes;
  sqs::StringMap tags;
};

/// Fills in the details, the warning and the work that take `change.queue` from `current`, or from nothing.
void find_differences(QueueChange& change, const engine::Definition& file, const std::optional<QueueState>& current);

}  // namespace millrace::admin
