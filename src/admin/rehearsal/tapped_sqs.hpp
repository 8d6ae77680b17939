#pragma once

#include <map>
#include <set>

#include "sqs/api.hpp"

namespace millrace::admin {

/// Passes each call on, and notes what was sent and received.
class TappedSqs final : public sqs::Api {
 public:
  explicit TappedSqs(sqs::Api& tapped) : tapped_(tapped) {}

  /// By the queue's name: what it accepted, without what it dropped as a duplicate.
  std::map<std::string, std::vector<sqs::OutgoingMessage>> sent;
  /// By the queue's name, and then by message id.
  std::map<std::string, std::map<std::string, int>> deliveries;
  /// By the queue's name: of the message that has had the most.
  std::map<std::string, int> most_deliveries;

  Task<std::vector<sqs::SendOutcome>> send(std::string_view url, std::span<const sqs::OutgoingMessage> batch) override {
    std::vector<sqs::SendOutcome> outcomes = co_await tapped_.send(url, batch);
    for (std::size_t index = 0; index < outcomes.size(); ++index) {
      if (outcomes[index].failure || !accepted_.insert(outcomes[index].receipt.message_id).second) continue;
      sent[name_in(url)].push_back(batch[index]);
    }
    co_return outcomes;
  }

  Task<std::vector<sqs::ReceivedMessage>> receive(const sqs::ReceiveRequest& request) override {
    std::vector<sqs::ReceivedMessage> messages = co_await tapped_.receive(request);
    const std::string queue = name_in(request.queue_url);
    for (const sqs::ReceivedMessage& message : messages) {
      most_deliveries[queue] = std::max(most_deliveries[queue], ++deliveries[queue][message.message_id]);
    }
    co_return messages;
  }

  Task<sqs::EntryOutcomes> delete_messages(std::string_view url, std::span<const std::string> handles) override {
    return tapped_.delete_messages(url, handles);
  }
  Task<sqs::EntryOutcomes> change_visibility(std::string_view url,
                                             std::span<const sqs::VisibilityChange> changes) override {
    return tapped_.change_visibility(url, changes);
  }
  Task<std::string> get_queue_url(std::string name) override { return tapped_.get_queue_url(name); }
  Task<sqs::QueuePage> list_queues(sqs::ListQueuesRequest request) override { return tapped_.list_queues(request); }
  Task<std::string> create_queue(sqs::CreateQueueRequest request) override { return tapped_.create_queue(request); }
  Task<> purge_queue(std::string url) override { return tapped_.purge_queue(url); }
  Task<sqs::StringMap> get_queue_attributes(std::string url, std::vector<std::string> names) override {
    return tapped_.get_queue_attributes(url, names);
  }
  Task<> set_queue_attributes(std::string url, sqs::StringMap changes) override {
    return tapped_.set_queue_attributes(url, changes);
  }
  Task<sqs::StringMap> list_queue_tags(std::string url) override { return tapped_.list_queue_tags(url); }
  Task<> tag_queue(std::string url, sqs::StringMap tags) override { return tapped_.tag_queue(url, tags); }
  Task<> untag_queue(std::string url, std::vector<std::string> keys) override { return tapped_.untag_queue(url, keys); }

 private:
  static std::string name_in(std::string_view url) { return std::string(url.substr(url.rfind('/') + 1)); }

  sqs::Api& tapped_;
  std::set<std::string> accepted_;
};

}  // namespace millrace::admin
