#pragma once

#include "nodes/node.hpp"

namespace millrace::nodes {

/// The settings by which an SQS step finds its connection.
struct ConnectionSettings {
  void describe_connection(Fields& fields);
  /// Notes that the step needs these permissions on `queue`, and gives the queue's place if the file decides it.
  std::optional<Placement> use(std::optional<std::string> queue, std::vector<std::string_view> actions,
                               const Check& check) const;

  /// Throws if a message names one that the file does not have.
  std::string connection_name(const Call& call, const Definition& file) const;

  Dynamic<std::string> connection;
  std::optional<Dynamic<Duration>> call_timeout;
};

struct QueueSettings : ConnectionSettings {
  FieldBuilder describe_queue(Fields& fields, std::string_view help);
  std::optional<Placement> use_queue(std::vector<std::string_view> actions, const Check& check) const;

  std::optional<Dynamic<std::string>> queue;
};

/// The queue that an SQS step works on.
struct Target {
  Placement placement;
  std::shared_ptr<delivery::Queue> queue;
};

/// Finds a step's Target: once if the file decides it, and else for each message.
class QueueTarget {
 public:
  QueueTarget(const QueueSettings& settings, Pipeline& pipeline);

  std::shared_ptr<const Target> get(const Call& call) const;
  /// Null if messages decide it.
  const Target* constant() const { return constant_.get(); }
  /// For a step that acts on a received message. Where this run received it, that decides the queue.
  /// `hidden_for` is what becomes of it: nothing if it is deleted.
  std::shared_ptr<delivery::Queue> settle(const Call& call, const std::string& receipt_handle,
                                          std::optional<Seconds> hidden_for) const;

 private:
  std::shared_ptr<const Target> find(const std::string& queue, const std::string& connection,
                                     std::optional<Duration> timeout) const;

  QueueSettings settings_;
  Pipeline& pipeline_;
  std::shared_ptr<const Target> constant_;
};

/// For a step whose `receipt_handle` and `queue` default to those of the trigger.
void check_handle_source(const QueueSettings& settings, bool has_handle, std::string_view action, const Check& check);
/// The step's `receipt_handle`, or else those of the trigger's messages.
std::vector<std::string> chosen_handles(const Call& call, const std::optional<Dynamic<std::string>>& receipt_handle);
/// Awaits a delete or a change of visibility. A refusal does not quote the handle, which may be any text of a body's.
Task<> discreetly(Future<> settled);

}  // namespace millrace::nodes
