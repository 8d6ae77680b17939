#pragma once

#include <list>
#include <unordered_map>

#include "broker/queue/queue.hpp"
#include "broker/queue/receipt_handle.hpp"

namespace millrace::broker {

/// What a FIFO queue gave to each ReceiveRequestAttemptId, so that a caller whose reply was lost can ask again.
class ReceiveAttempts {
 public:
  explicit ReceiveAttempts(Queue& queue) : queue_(queue) {}

  void record(const std::string& id, std::vector<Receipt> receipts, WallTime now);
  /// Empty unless all of the attempt's messages are still in flight just as it left them.
  std::vector<Message*> repeat(const std::string& id, WallTime now) const;

 private:
  struct Attempt {
    std::string id;
    std::vector<Receipt> receipts;
    WallTime expires_at;
  };
  using Attempts = std::list<Attempt>;

  std::vector<Message*> messages_of(const Attempt& attempt, WallTime now) const;
  void forget(Attempts::iterator attempt);

  Queue& queue_;
  Attempts attempts_;
  std::unordered_map<std::string_view, Attempts::iterator> by_id_;
};

}  // namespace millrace::broker
