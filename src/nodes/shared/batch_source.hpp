#pragma once

#include <set>
#include <unordered_set>

#include "nodes/shared/queue_trigger.hpp"

namespace millrace::nodes {

/// Several messages from a QueueTrigger, whose records make up one array. No two are of one FIFO group.
class BatchSource final : public Source {
 public:
  BatchSource(const QueueTrigger& trigger, WallTime fired) : Source(fired), trigger_(trigger) {}

  /// Each message is added or refused, in the order of arrival.
  void add(const sqs::ReceivedMessage& message, const std::vector<Value>& records, sqs::MessageAttributes attributes,
           std::optional<Value> sns);
  void refuse(const sqs::ReceivedMessage& message, const Failure& failure);

  bool empty() const { return records_.empty(); }
  Value body() const { return Value::array(records_); }
  /// How that message ended, given how the run as a whole did.
  Ending ending_of(const sqs::ReceivedMessage& message, const Ending& run) const;

  std::string_view id() const override;
  void write_meta(JsonWriter& meta) const override;
  /// Of those that have not failed.
  std::vector<std::string> receipt_handles() const override;
  std::optional<Holding> holding(const std::string& receipt_handle) const override;
  void fail_element(std::size_t index, const Failure& failure) override;

 private:
  struct Member {
    const sqs::ReceivedMessage* message;
    sqs::MessageAttributes attributes;
    std::optional<Value> sns;
  };

  const QueueTrigger& trigger_;
  std::vector<Member> members_;
  std::vector<Value> records_;
  /// For each record, its place in `members_`.
  std::vector<std::size_t> owners_;
  std::unordered_set<std::string_view> handles_;
  std::map<const sqs::ReceivedMessage*, Ending> failed_;
  mutable std::string id_;
};

}  // namespace millrace::nodes
