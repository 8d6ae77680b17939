#include "admin/triage/outbox.hpp"

#include "sqs/limits.hpp"

namespace millrace::admin {
namespace {

/// At least one.
std::size_t count_that_fits_a_call(std::span<const sqs::OutgoingMessage> messages) {
  std::size_t bytes = 0;
  for (std::size_t count = 0; count < messages.size(); ++count) {
    bytes += sqs::message_size(messages[count].body, messages[count].attributes);
    if (bytes > sqs::max_batch_bytes) return std::max<std::size_t>(count, 1);
  }
  return messages.size();
}

}  // namespace

Outbox::Outbox(QueueAccess access)
    : access_(std::move(access)), queue_(access_.loop, access_.api, {.name = access_.name(), .url = access_.url}) {}

Task<Outbox::Receipts> Outbox::send(std::vector<sqs::OutgoingMessage> messages) {
  // Through SQS's own actions, a group gets one message a round trip.
  if (access_.inspector != nullptr && queue_.is_fifo()) co_return co_await send_in_bulk(messages);
  std::vector<Future<sqs::SendReceipt>> sends;
  sends.reserve(messages.size());
  for (sqs::OutgoingMessage& message : messages) sends.push_back(queue_.send(std::move(message)));
  Receipts receipts;
  receipts.reserve(sends.size());
  for (Future<sqs::SendReceipt>& send : sends) receipts.push_back(co_await attempt(std::move(send)));
  co_return receipts;
}

Task<Outbox::Receipts> Outbox::send_in_bulk(std::span<const sqs::OutgoingMessage> messages) {
  Receipts receipts;
  while (receipts.size() < messages.size()) {
    const std::span<const sqs::OutgoingMessage> rest = messages.subspan(receipts.size());
    Result<std::vector<sqs::SendOutcome>> outcomes =
        co_await attempt(access_.inspector->send(access_.url, rest.first(count_that_fits_a_call(rest))));
    if (!outcomes.ok()) {
      receipts.resize(messages.size(), outcomes.error());
      break;
    }
    for (auto& [receipt, failure] : outcomes.value()) {
      receipts.push_back(failure ? Result<sqs::SendReceipt>(failure->error) : std::move(receipt));
    }
  }
  co_return receipts;
}

}  // namespace millrace::admin
