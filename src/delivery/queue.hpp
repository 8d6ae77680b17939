#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/loop.hpp"
#include "base/task.hpp"
#include "sqs/api.hpp"

namespace millrace::delivery {

/// What is known of a queue before any call.
struct QueueIdentity {
  std::string name;
  /// If empty, it is looked up by name, once.
  std::string url;
};

/// What a queue says of itself. Empty where it will not tell.
struct QueueTraits {
  std::optional<Seconds> visibility_timeout;
  std::optional<bool> content_dedup;
};

/// One queue on one connection, shared by everything in the process that uses it, so that their calls share batches.
/// Each call ends when SQS has confirmed its own entry, or throws why that entry failed.
class Queue {
 public:
  Queue(Loop& loop, sqs::Api& api, QueueIdentity identity);
  ~Queue();

  const std::string& name() const;
  bool is_fifo() const;
  sqs::Api& api();
  Task<std::string> url();
  /// Asked once.
  Task<QueueTraits> traits();

  Task<sqs::SendReceipt> send(sqs::OutgoingMessage message);
  Task<> delete_message(std::string receipt_handle);
  Task<> change_visibility(std::string receipt_handle, Seconds timeout);
};

}  // namespace millrace::delivery
