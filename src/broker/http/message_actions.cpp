#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "broker/http/actions.hpp"
#include "sqs/errors.hpp"
#include "sqs/limits.hpp"
#include "sqs/validation.hpp"

namespace millrace::broker {
namespace {

namespace wire = sqs::wire;

std::optional<Error> fault_in(const std::vector<std::string>& ids) {
  if (ids.size() > sqs::max_batch_entries) return std::nullopt;  // The broker's own refusal comes first.
  for (auto id = ids.begin(); id != ids.end(); ++id) {
    if (!sqs::is_plain_name(*id)) {
      return sqs::make_error("InvalidBatchEntryId",
                             "A batch entry id can only contain alphanumeric characters, hyphens and underscores. "
                             "It can be at most 80 letters long.");
    }
    if (std::find(ids.begin(), id, *id) != id) {
      return sqs::make_error("BatchEntryIdsNotDistinct", fmt::format("Id {} repeated.", *id));
    }
  }
  return std::nullopt;
}

template <class Entry>
wire::Batch<Entry> read_batch(const Broker& broker, Call& call) {
  auto batch = call.read<wire::Batch<Entry>>();
  if (std::optional<Error> fault = fault_in(batch.ids)) {
    broker.require_queue(batch.queue_url);
    throw std::move(*fault);
  }
  return batch;
}

void add_outcome(wire::BatchResult& result, std::string id, std::optional<sqs::EntryFailure>& failure,
                 sqs::SendReceipt receipt = {}) {
  if (!failure) {
    result.successful.reserve(sqs::max_batch_entries);
    result.successful.push_back({std::move(id), std::move(receipt)});
    return;
  }
  Error& error = failure->error;
  result.failed.push_back({std::move(id), failure->sender_fault,
                           error.aws_code.empty() ? "InternalError" : std::move(error.aws_code),
                           std::move(error.message)});
}

wire::BatchResult result_of(std::string_view item_name, std::vector<std::string> ids, sqs::EntryOutcomes outcomes) {
  wire::BatchResult result{item_name};
  for (std::size_t index = 0; index < ids.size(); ++index) add_outcome(result, std::move(ids[index]), outcomes[index]);
  return result;
}

/// Gives a message the request's trace header, unless it has one of its own. True if it did.
bool inherit_trace(const Call& call, sqs::OutgoingMessage& message) {
  const std::string_view trace = call.header("X-Amzn-Trace-Id").value_or("");
  const bool printable = std::ranges::all_of(trace, [](char letter) { return letter >= ' ' && letter <= '~'; });
  if (trace.empty() || !printable || !message.system_attributes.empty()) return false;
  message.system_attributes["AWSTraceHeader"] = {"String", std::string(trace)};
  return true;
}

Task<net::HttpResponse> send_message(Broker& broker, Call& call) {
  auto request = call.read<wire::Single<sqs::OutgoingMessage>>();
  const bool inherited = inherit_trace(call, request.entry);
  sqs::SendReceipt receipt = co_await broker.send_message(request.queue_url, request.entry);
  // A digest is of what the caller sent.
  if (inherited) receipt.md5_of_system_attributes.clear();
  co_return call.reply(receipt);
}

Task<net::HttpResponse> send_message_batch(Broker& broker, Call& call) {
  auto batch = read_batch<sqs::OutgoingMessage>(broker, call);
  std::vector<bool> inherited;
  inherited.reserve(batch.entries.size());
  for (sqs::OutgoingMessage& message : batch.entries) inherited.push_back(inherit_trace(call, message));
  std::vector<sqs::SendOutcome> outcomes = co_await broker.send(batch.queue_url, batch.entries);
  wire::BatchResult result{"SendMessageBatchResultEntry"};
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    auto& [receipt, failure] = outcomes[index];
    if (inherited[index]) receipt.md5_of_system_attributes.clear();
    add_outcome(result, std::move(batch.ids[index]), failure, std::move(receipt));
  }
  co_return call.reply(result);
}

Task<net::HttpResponse> receive_message(Broker& broker, Call& call) {
  const auto request = call.read<sqs::ReceiveRequest>();
  const wire::Messages result{co_await broker.receive(request)};
  co_return call.reply(result);
}

Task<net::HttpResponse> delete_message(Broker& broker, Call& call) {
  const auto request = call.read<wire::Single<std::string>>();
  co_await broker.delete_message(request.queue_url, request.entry);
  co_return call.reply();
}

Task<net::HttpResponse> delete_message_batch(Broker& broker, Call& call) {
  auto batch = read_batch<std::string>(broker, call);
  sqs::EntryOutcomes outcomes = co_await broker.delete_messages(batch.queue_url, batch.entries);
  co_return call.reply(result_of("DeleteMessageBatchResultEntry", std::move(batch.ids), std::move(outcomes)));
}

Task<net::HttpResponse> change_message_visibility(Broker& broker, Call& call) {
  auto [queue_url, entry] = call.read<wire::Single<wire::VisibilityEntry>>();
  if (!entry.timeout_seconds) throw sqs::missing_parameter("VisibilityTimeout");
  const sqs::VisibilityChange change{std::move(entry.receipt_handle), *entry.timeout_seconds};
  co_await broker.change_message_visibility(queue_url, change);
  co_return call.reply();
}

Task<net::HttpResponse> change_message_visibility_batch(Broker& broker, Call& call) {
  auto batch = read_batch<wire::VisibilityEntry>(broker, call);
  std::vector<sqs::VisibilityChange> changes;
  changes.reserve(batch.entries.size());
  for (auto& [handle, timeout] : batch.entries) {
    // An entry with no timeout must fail alone and change nothing, which one with no handle does.
    changes.push_back({timeout ? std::move(handle) : "", timeout.value_or(0)});
  }
  sqs::EntryOutcomes outcomes = co_await broker.change_visibility(batch.queue_url, changes);
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    if (!batch.entries[index].timeout_seconds) outcomes[index] = {true, sqs::missing_parameter("VisibilityTimeout")};
  }
  co_return call.reply(result_of("ChangeMessageVisibilityBatchResultEntry", std::move(batch.ids), std::move(outcomes)));
}

}  // namespace

std::span<const Action> message_actions() {
  static constexpr auto actions = std::to_array<Action>({
      {"SendMessage", send_message},
      {"SendMessageBatch", send_message_batch},
      {"ReceiveMessage", receive_message},
      {"DeleteMessage", delete_message},
      {"DeleteMessageBatch", delete_message_batch},
      {"ChangeMessageVisibility", change_message_visibility},
      {"ChangeMessageVisibilityBatch", change_message_visibility_batch},
  });
  return actions;
}

}  // namespace millrace::broker
