#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/future.hpp"
#include "base/loop.hpp"
#include "base/task.hpp"
#include "sqs/api.hpp"

namespace millrace::delivery {

class LeaseKeeper;

/// What is known of a queue before any call.
struct QueueIdentity {
  std::string name;
  /// If empty, it is looked up by name, once.
  std::string url;
  /// It lives in this process, where calls cost nothing and a cancelled poll takes no messages.
  bool embedded = false;
};

/// What a queue says of itself. Empty where it will not tell.
struct QueueTraits {
  std::optional<Seconds> visibility_timeout;
  std::optional<bool> content_dedup;
};

/// What a send to a FIFO queue owes to the earlier sends of its group that are still under way.
enum class Order {
  /// It leaves once they are confirmed. SQS may fail one entry of a call and store the next, so nothing less is safe.
  /// If one of them fails or is withdrawn, it never leaves, and fails as `cancelled`.
  strict,
  /// Nothing, so it may share their call.
  any,
};

/// One queue on one connection, shared by everything in the process that uses it, so that their calls share batches.
/// Each call ends when SQS has confirmed its own entry, or throws why that entry failed. Dropping its Future withdraws
/// an entry that has not left yet.
class Queue {
 public:
  Queue(Loop& loop, sqs::Api& api, QueueIdentity identity);
  ~Queue();

  const std::string& name() const;
  bool is_fifo() const;
  bool is_embedded() const;
  sqs::Api& api();
  Task<std::string> url();
  /// Asked once.
  Task<QueueTraits> traits();
  /// For when the queue's settings may have changed.
  void forget_traits();

  Future<sqs::SendReceipt> send(sqs::OutgoingMessage message, Order order = Order::strict);
  /// This and `change_visibility` end the Lease with that handle, if there is one.
  Future<> delete_message(std::string receipt_handle);
  Future<> change_visibility(std::string receipt_handle, Seconds timeout);
  /// A delete that leaves the Lease in force meanwhile. If it is `patient`, it waits a moment for a fuller batch.
  Future<> acknowledge(std::string receipt_handle, bool patient);

  LeaseKeeper& leases();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace millrace::delivery
