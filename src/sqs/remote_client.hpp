#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "aws/connection.hpp"
#include "base/loop.hpp"
#include "sqs/api.hpp"

namespace millrace::sqs {

/// Amazon SQS, or anything that speaks its JSON protocol. It outlives its calls.
///
/// Calls go to the connection's endpoint; a queue's URL gives at most the region. What is safe to try again
/// (throttling, 5xx, a broken connection, expired credentials, a skewed clock) is, a few times, before a call throws.
class RemoteClient final : public Api {
 public:
  struct Stats {
    /// Requests that were sent, retries included, by action: `ReceiveMessage`.
    std::map<std::string, std::uint64_t, std::less<>> calls;
    /// What AWS bills: each 64 KB of a call's payload counts as one request.
    std::uint64_t billed_units = 0;
    std::uint64_t retries = 0;
    /// Received with a wrong digest, and left on the queue.
    std::uint64_t corrupt_messages = 0;
  };

  /// Makes no call. Throws a `configuration` Error for settings that cannot work.
  RemoteClient(Loop& loop, net::HttpTransport& transport, aws::ConnectionSettings settings, Environment environment);
  ~RemoteClient() override;

  Task<std::vector<SendOutcome>> send(std::string_view queue_url, std::span<const OutgoingMessage> batch) override;
  Task<std::vector<ReceivedMessage>> receive(const ReceiveRequest& request) override;
  Task<EntryOutcomes> delete_messages(std::string_view queue_url, std::span<const std::string> handles) override;
  Task<EntryOutcomes> change_visibility(std::string_view queue_url, std::span<const VisibilityChange> changes) override;

  /// A URL is given back, and an ARN is turned into one, with no call.
  Task<std::string> get_queue_url(std::string name) override;
  Task<QueuePage> list_queues(ListQueuesRequest request) override;
  Task<std::string> create_queue(CreateQueueRequest request) override;
  Task<> purge_queue(std::string queue_url) override;
  Task<StringMap> get_queue_attributes(std::string queue_url, std::vector<std::string> names) override;
  Task<> set_queue_attributes(std::string queue_url, StringMap attributes) override;
  Task<StringMap> list_queue_tags(std::string queue_url) override;
  Task<> tag_queue(std::string queue_url, StringMap tags) override;
  Task<> untag_queue(std::string queue_url, std::vector<std::string> keys) override;

  /// `https://sqs.eu-west-1.amazonaws.com`: where calls about a queue (a name, URL or ARN) go. Throws if there is
  /// neither an endpoint nor a region.
  std::string endpoint_for(std::string_view queue);
  /// To share its credentials with an aws::S3Client.
  aws::Connection& connection();
  const Stats& stats() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace millrace::sqs
