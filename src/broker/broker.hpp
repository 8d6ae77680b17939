#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/loop.hpp"
#include "broker/requests.hpp"
#include "sqs/api.hpp"

namespace millrace::broker {

struct BrokerOptions {
  /// With none, all is kept in memory and no thread is started.
  std::optional<std::string> data_folder;
  /// Adds AWS's 60 s waits after a purge and after a queue's deletion.
  bool strict = false;
  /// A queue's URL is `base_url/account/name`.
  std::string base_url = "http://127.0.0.1:9324";
  std::string region = "us-east-1";
  std::string account = "000000000000";
};

/// Amazon SQS, in process. A queue is named by the last path segment of its URL, or by its bare name.
///
/// Failures are Errors with AWS's codes and texts. A call that changes something ends only once the change is on disk.
/// The broker outlives its calls.
class Broker final : public sqs::Api {
 public:
  /// Opens the store, or throws an Error that says why it cannot be used.
  Broker(Loop& loop, BrokerOptions options);
  Broker(const Broker&) = delete;
  Broker& operator=(const Broker&) = delete;
  ~Broker() override;

  const BrokerOptions& options() const;
  /// For a listener that learns its port only once it is bound.
  void set_base_url(std::string base_url);

  // Messages. The batch forms check the number of entries and their total size; entry ids belong to the wire.
  Task<std::vector<sqs::SendOutcome>> send(std::string_view queue_url,
                                           std::span<const sqs::OutgoingMessage> batch) override;
  Task<std::vector<sqs::ReceivedMessage>> receive(const sqs::ReceiveRequest& request) override;
  Task<sqs::EntryOutcomes> delete_messages(std::string_view queue_url, std::span<const std::string> handles) override;
  Task<sqs::EntryOutcomes> change_visibility(std::string_view queue_url,
                                             std::span<const sqs::VisibilityChange> changes) override;
  Task<sqs::SendReceipt> send_message(std::string_view queue_url, const sqs::OutgoingMessage& message);
  Task<> delete_message(std::string_view queue_url, const std::string& handle);
  Task<> change_message_visibility(std::string_view queue_url, const sqs::VisibilityChange& change);

  // Queues
  Task<std::string> create_queue(sqs::CreateQueueRequest request) override;
  Task<std::string> get_queue_url(std::string name) override;
  Task<sqs::QueuePage> list_queues(sqs::ListQueuesRequest request) override;
  Task<> delete_queue(std::string queue_url);
  Task<> purge_queue(std::string queue_url) override;
  Task<sqs::StringMap> get_queue_attributes(std::string queue_url, std::vector<std::string> names) override;
  Task<> set_queue_attributes(std::string queue_url, sqs::StringMap attributes) override;
  Task<sqs::StringMap> list_queue_tags(std::string queue_url) override;
  Task<> tag_queue(std::string queue_url, sqs::StringMap tags) override;
  Task<> untag_queue(std::string queue_url, std::vector<std::string> keys) override;
  Task<> add_permission(AddPermissionRequest request);
  Task<> remove_permission(std::string queue_url, std::string label);

  // Dead letters
  Task<sqs::QueuePage> list_dead_letter_source_queues(ListDeadLetterSourcesRequest request);
  /// Gives the task's handle.
  Task<std::string> start_message_move_task(StartMoveTaskRequest request);
  Task<std::vector<MoveTaskReport>> list_message_move_tasks(std::string source_arn, std::optional<int> max_results);
  /// Gives the number of messages moved.
  Task<std::int64_t> cancel_message_move_task(std::string task_handle);

  // Beyond SQS
  /// Throws QueueDoesNotExist, for a caller with checks of its own that must come after that one.
  void require_queue(std::string_view queue_url) const;
  /// For a shutdown: every waiting receive ends now, and no later one waits.
  void end_long_polls();
  /// `send` for any number, in order. If it throws, the first few may have been taken.
  Task<std::vector<sqs::SendOutcome>> send_many(std::string_view queue_url,
                                                std::span<const sqs::OutgoingMessage> messages);
  /// Oldest first, hidden and delayed messages too. It changes nothing.
  PeekPage peek(const PeekRequest& request);
  /// Where `peek` finds a message's `failure`. It must stay callable for as long as peeks can come.
  using FailureLookup = std::function<sqs::StringMap(std::string_view message_id)>;
  void explain_failures_with(FailureLookup lookup);
  /// Deletes those that are still there, and gives their number.
  Task<std::size_t> remove_peeked(std::string queue_url, std::vector<Position> positions);
  /// Moves those that are still there as a move task would, each atomically, and gives their number.
  Task<std::size_t> redrive_peeked(std::string queue_url, std::vector<Position> positions, std::string destination_url);
  /// In name order. The cost does not depend on the number of messages.
  std::vector<QueueSummary> summaries();
  StoreStats store_stats() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace millrace::broker
