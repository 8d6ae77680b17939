#include "simulation/taps.hpp"

#include <algorithm>

#include "base/log.hpp"

namespace millrace::simulation {

Task<std::vector<sqs::SendOutcome>> Witness::send(std::string_view url, std::span<const sqs::OutgoingMessage> batch) {
  std::size_t bytes = 0;
  for (const sqs::OutgoingMessage& message : batch) bytes += sqs::message_size(message.body, message.attributes);
  judge_.batch(batch.size(), bytes);
  std::vector<sqs::SendOutcome> outcomes = co_await broker_.send(url, batch);
  for (std::size_t index = 0; index < batch.size(); ++index) {
    if (!outcomes[index].failure) judge_.stored(batch[index]);
  }
  co_return outcomes;
}

Task<std::vector<sqs::ReceivedMessage>> Witness::receive(const sqs::ReceiveRequest& request) {
  std::vector<sqs::ReceivedMessage> messages = co_await broker_.receive(request);
  for (const sqs::ReceivedMessage& message : messages) {
    judge_.delivered(message);
    const sqs::VisibilityChange show{message.receipt_handle, 0};
    if (duplicates()) co_await broker_.change_visibility(request.queue_url, {&show, 1});
  }
  co_return messages;
}

Task<sqs::EntryOutcomes> Witness::delete_messages(std::string_view url, std::span<const std::string> handles) {
  judge_.batch(handles.size(), 0);
  for (const std::string& handle : handles) judge_.deleting(handle);
  return broker_.delete_messages(url, handles);
}

Task<sqs::EntryOutcomes> Witness::change_visibility(std::string_view url,
                                                    std::span<const sqs::VisibilityChange> changes) {
  judge_.batch(changes.size(), 0);
  const bool puts_off_followers = url.ends_with(".fifo");
  for (const sqs::VisibilityChange& change : changes) {
    if (change.timeout_seconds == 0 || puts_off_followers) judge_.handed_back(change.receipt_handle);
  }
  return broker_.change_visibility(url, changes);
}

Task<std::vector<sqs::SendOutcome>> Link::send(std::string_view url, std::span<const sqs::OutgoingMessage> batch) {
  std::vector<sqs::OutgoingMessage> messages(batch.begin(), batch.end());
  for (sqs::OutgoingMessage& message : messages) {
    if (plant_ == Plant::makes_up_dedup_ids && message.dedup_id) message.dedup_id = format_uuid(random_.uuid());
    if (plant_ == Plant::logs_bodies) log::info("sending {}", message.body);
  }
  if (plant_ == Plant::overfills_batches) messages.resize(11, batch.front());
  std::vector<sqs::SendOutcome> outcomes = co_await FaultySqs::send(url, messages);
  for (sqs::SendOutcome& outcome : outcomes) {
    if (plant_ == Plant::takes_a_failed_send_for_confirmed) outcome.failure.reset();
  }
  co_return outcomes;
}

Task<std::vector<sqs::ReceivedMessage>> Link::receive(const sqs::ReceiveRequest& request) {
  sqs::ReceiveRequest made = request;
  if (plant_ == Plant::polls_eagerly) made.wait_seconds = 1;
  std::vector<sqs::ReceivedMessage> messages = co_await FaultySqs::receive(made);
  if (plant_ == Plant::reorders) std::ranges::reverse(messages);
  for (const sqs::ReceivedMessage& message : messages) {
    if (plant_ == Plant::deletes_on_receipt) co_await delete_messages(made.queue_url, {&message.receipt_handle, 1});
  }
  for (const sqs::ReceivedMessage& message : messages) handles.push_back(message.receipt_handle);
  co_return messages;
}

Task<sqs::EntryOutcomes> Link::change_visibility(std::string_view url, std::span<const sqs::VisibilityChange> changes) {
  const Plant swallows = changes.front().timeout_seconds == 0 ? Plant::never_hands_back : Plant::never_renews;
  if (plant_ == swallows) co_return sqs::EntryOutcomes(changes.size());
  co_return co_await FaultySqs::change_visibility(url, changes);
}

}  // namespace millrace::simulation
