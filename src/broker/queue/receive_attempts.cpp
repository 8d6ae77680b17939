#include "broker/queue/receive_attempts.hpp"

#include "sqs/limits.hpp"

namespace millrace::broker {

void ReceiveAttempts::record(const std::string& id, std::vector<Receipt> receipts, WallTime now) {
  // Two are looked at for each one added, so the spent ones never outnumber the rest by much.
  for (int look = 0; look < 2 && !attempts_.empty(); ++look) {
    if (messages_of(attempts_.front(), now).empty()) {
      forget(attempts_.begin());
    } else {
      attempts_.splice(attempts_.end(), attempts_, attempts_.begin());
    }
  }
  if (const auto earlier = by_id_.find(id); earlier != by_id_.end()) forget(earlier->second);
  const auto added = attempts_.insert(attempts_.end(), {id, std::move(receipts), now + sqs::dedup_window});
  by_id_.emplace(added->id, added);
}

std::vector<Message*> ReceiveAttempts::repeat(const std::string& id, WallTime now) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? std::vector<Message*>() : messages_of(*found->second, now);
}

std::vector<Message*> ReceiveAttempts::messages_of(const Attempt& attempt, WallTime now) const {
  if (attempt.expires_at <= now) return {};
  std::vector<Message*> messages;
  for (const Receipt receipt : attempt.receipts) {
    Message* message = queue_.find(receipt.position);
    if (message == nullptr || !receipt.is_current(*message) || message->retimed) return {};
    messages.push_back(message);
  }
  return messages;
}

void ReceiveAttempts::forget(Attempts::iterator attempt) {
  by_id_.erase(attempt->id);
  attempts_.erase(attempt);
}

}  // namespace millrace::broker
