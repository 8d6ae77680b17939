#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include <boost/unordered/unordered_flat_map.hpp>

#include "base/task_group.hpp"
#include "delivery/consumer_options.hpp"
#include "delivery/consumer_stats.hpp"
#include "delivery/lease.hpp"
#include "delivery/outage_breaker.hpp"

namespace millrace::delivery {

/// A message from its receive until it is deleted or let go.
struct Held : Suspect {
  enum class Stage { waiting, running, deleting };

  /// Empty unless order matters.
  const std::string& group() const;
  /// Becomes the delivery that `came_back`.
  void begin_again();

  Stage stage = Stage::waiting;
  bool ordered = false;
  Time arrived;
  std::size_t bytes = 0;
  /// Has the newest receipt handle.
  std::optional<Lease> lease;
  std::optional<Task<>> deletion;
  /// A step handed the message back, and it was received again before that run had ended.
  std::unique_ptr<sqs::ReceivedMessage> came_back;
};

/// Owns a consumer's messages, and tells SQS what became of each.
class Holdings {
 public:
  /// `changed` is called when a delete or a visibility change has ended.
  Holdings(Loop& loop, Queue& queue, const ConsumerOptions& options, ConsumerStats& stats,
           std::function<void()> changed);

  /// Null if that message is held already, in which case it only takes the newer handle.
  Held* add(sqs::ReceivedMessage message, std::optional<Seconds> timeout, Time now);

  // After each of these the message is no longer the caller's.
  void acknowledge(Held& held, bool patient);
  /// It becomes visible when its lease runs out.
  void let_go(Held& held);
  void let_go(Held& held, Duration hidden_for);

  std::vector<Held*> running() const;
  std::size_t size() const { return held_.size(); }
  std::size_t bytes() const { return bytes_; }
  /// Deletes and visibility changes that SQS has yet to confirm.
  std::size_t unconfirmed() const { return deleting_ + changes_.size(); }
  /// Frees the messages that have been deleted.
  void tidy();

 private:
  Task<> delete_message(Held& held, bool patient);
  Task<> change_visibility(std::string receipt_handle, Seconds timeout);

  Queue& queue_;
  Loop& loop_;
  const ConsumerOptions& options_;
  ConsumerStats& stats_;
  std::function<void()> changed_;
  /// By message id.
  boost::unordered_flat_map<std::string_view, std::unique_ptr<Held>, std::hash<std::string_view>> held_;
  /// Each owns the task that put it here, and a task cannot destroy itself.
  std::vector<std::unique_ptr<Held>> deleted_;
  std::size_t bytes_ = 0;
  std::size_t deleting_ = 0;
  TaskGroup changes_;
};

}  // namespace millrace::delivery
