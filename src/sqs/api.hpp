#pragma once

#include <span>

#include "base/task.hpp"
#include "sqs/requests.hpp"

namespace millrace::sqs {

/// SQS as pipelines and commands use it. The remote client and the embedded broker both implement it.
///
/// A call that fails as a whole throws an Error with its `aws_code`. Every call ends, and may be cancelled, though
/// what it asked for may then still happen. What is passed by view outlives the call.
class Api {
 public:
  virtual ~Api() = default;

  virtual Task<std::vector<SendOutcome>> send(std::string_view queue_url, std::span<const OutgoingMessage> batch) = 0;
  virtual Task<std::vector<ReceivedMessage>> receive(const ReceiveRequest& request) = 0;
  virtual Task<EntryOutcomes> delete_messages(std::string_view queue_url, std::span<const std::string> handles) = 0;
  virtual Task<EntryOutcomes> change_visibility(std::string_view queue_url,
                                                std::span<const VisibilityChange> changes) = 0;

  virtual Task<std::string> get_queue_url(std::string name) = 0;
  virtual Task<QueuePage> list_queues(ListQueuesRequest request) = 0;
  /// Gives the queue's URL.
  virtual Task<std::string> create_queue(CreateQueueRequest request) = 0;
  virtual Task<> purge_queue(std::string queue_url) = 0;
  virtual Task<StringMap> get_queue_attributes(std::string queue_url, std::vector<std::string> names) = 0;
  virtual Task<> set_queue_attributes(std::string queue_url, StringMap attributes) = 0;
  virtual Task<StringMap> list_queue_tags(std::string queue_url) = 0;
  virtual Task<> tag_queue(std::string queue_url, StringMap tags) = 0;
  virtual Task<> untag_queue(std::string queue_url, std::vector<std::string> keys) = 0;
};

}  // namespace millrace::sqs
