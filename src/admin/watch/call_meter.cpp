#include "admin/watch/call_meter.hpp"

#include "sqs/billing.hpp"

namespace millrace::admin {
namespace {

void add_usage(CallMeter::Usage& sum, const CallMeter::Usage& part) {
  for (const auto& [action, calls] : part.calls) sum.calls[action] += calls;
  sum.billed_units += part.billed_units;
  sum.retries += part.retries;
  sum.corrupt_messages += part.corrupt_messages;
}

class MeteredApi final : public sqs::Api {
 public:
  MeteredApi(sqs::Api& inner, CallMeter::Usage& usage) : inner_(inner), usage_(usage) {}

  Task<std::vector<sqs::SendOutcome>> send(std::string_view url, std::span<const sqs::OutgoingMessage> batch) override {
    return billed("SendMessageBatch", sqs::billed_units_of(batch)).send(url, batch);
  }
  Task<std::vector<sqs::ReceivedMessage>> receive(const sqs::ReceiveRequest& request) override {
    std::vector<sqs::ReceivedMessage> messages = co_await billed("ReceiveMessage").receive(request);
    usage_.billed_units += sqs::billed_units_of(messages) - 1;
    co_return messages;
  }
  Task<sqs::EntryOutcomes> delete_messages(std::string_view url, std::span<const std::string> handles) override {
    return billed("DeleteMessageBatch").delete_messages(url, handles);
  }
  Task<sqs::EntryOutcomes> change_visibility(std::string_view url,
                                             std::span<const sqs::VisibilityChange> changes) override {
    return billed("ChangeMessageVisibilityBatch").change_visibility(url, changes);
  }
  Task<std::string> get_queue_url(std::string name) override {
    return billed("GetQueueUrl").get_queue_url(std::move(name));
  }
  Task<sqs::QueuePage> list_queues(sqs::ListQueuesRequest request) override {
    return billed("ListQueues").list_queues(std::move(request));
  }
  Task<sqs::StringMap> get_queue_attributes(std::string url, std::vector<std::string> names) override {
    return billed("GetQueueAttributes").get_queue_attributes(std::move(url), std::move(names));
  }

  // On AWS these would be the work of `apply` or of a person, and no part of what running costs.
  Task<std::string> create_queue(sqs::CreateQueueRequest request) override {
    return inner_.create_queue(std::move(request));
  }
  Task<> purge_queue(std::string url) override { return inner_.purge_queue(std::move(url)); }
  Task<> set_queue_attributes(std::string url, sqs::StringMap attributes) override {
    return inner_.set_queue_attributes(std::move(url), std::move(attributes));
  }
  Task<sqs::StringMap> list_queue_tags(std::string url) override { return inner_.list_queue_tags(std::move(url)); }
  Task<> tag_queue(std::string url, sqs::StringMap tags) override {
    return inner_.tag_queue(std::move(url), std::move(tags));
  }
  Task<> untag_queue(std::string url, std::vector<std::string> keys) override {
    return inner_.untag_queue(std::move(url), std::move(keys));
  }

 private:
  sqs::Api& billed(std::string_view action, std::uint64_t units = 1) {
    auto calls = usage_.calls.find(action);
    if (calls == usage_.calls.end()) calls = usage_.calls.emplace(action, 0).first;
    ++calls->second;
    usage_.billed_units += units;
    return inner_;
  }

  sqs::Api& inner_;
  CallMeter::Usage& usage_;
};

}  // namespace

std::shared_ptr<sqs::RemoteClient> CallMeter::watch(std::string connection, std::shared_ptr<sqs::RemoteClient> client) {
  const auto entry = watched_.insert(watched_.end(), {std::move(connection), &client->stats()});
  sqs::RemoteClient* const same = client.get();
  return {same, [this, entry, client = std::move(client)](sqs::RemoteClient* /*same*/) {
            add_usage(kept_[entry->connection], client->stats());
            watched_.erase(entry);
          }};
}

sqs::Api& CallMeter::in_front_of(sqs::Api& broker) {
  if (!broker_) broker_ = std::make_unique<MeteredApi>(broker, kept_[std::string(embedded_connection)]);
  return *broker_;
}

CallMeter::ByConnection CallMeter::usage() const {
  ByConnection all = kept_;
  for (const Watched& client : watched_) add_usage(all[client.connection], *client.usage);
  return all;
}

std::uint64_t CallMeter::billed_requests() const {
  std::uint64_t sum = 0;
  for (const auto& [connection, counts] : usage()) sum += counts.billed_units;
  return sum;
}

std::optional<double> per_million_messages(std::uint64_t billed_requests, std::uint64_t messages) {
  if (messages == 0) return std::nullopt;
  return static_cast<double>(billed_requests) * 1e6 / static_cast<double>(messages);
}

}  // namespace millrace::admin
