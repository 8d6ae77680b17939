#pragma once

#include "admin/triage/scan.hpp"
#include "delivery/queue.hpp"

namespace millrace::admin {

/// Sends many messages to one queue, as fast as keeps each FIFO group in order.
class Outbox {
 public:
  using Receipts = std::vector<Result<sqs::SendReceipt>>;

  explicit Outbox(QueueAccess access);

  delivery::Queue& queue() { return queue_; }
  /// What became of each, in the same order.
  Task<Receipts> send(std::vector<sqs::OutgoingMessage> messages);

 private:
  Task<Receipts> send_in_bulk(std::span<const sqs::OutgoingMessage> messages);

  QueueAccess access_;
  delivery::Queue queue_;
};

}  // namespace millrace::admin
