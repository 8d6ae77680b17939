#pragma once

#include <fmt/core.h>

#include "sqs/errors.hpp"
#include "sqs/limits.hpp"

namespace millrace::broker {

inline void check_entry_count(std::size_t count, std::string_view action) {
  if (count == 0) {
    throw sqs::make_error("EmptyBatchRequest",
                          fmt::format("There should be at least one {}RequestEntry in the request.", action));
  }
  if (count > sqs::max_batch_entries) {
    throw sqs::make_error("TooManyEntriesInBatchRequest",
                          fmt::format("Maximum number of entries per request are 10. You have sent {}.", count));
  }
}

}  // namespace millrace::broker
