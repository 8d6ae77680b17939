#pragma once

#include <map>
#include <set>

#include "engine/file/queue_definition.hpp"
#include "engine/file/step_definition.hpp"

namespace millrace::engine {

struct TestDefinition;

/// Something that a pipeline does with AWS. Start-up lines, `--local`, `iam-policy` and the console read these.
struct QueueUse {
  /// As IAM names them: `sqs:SendMessage`.
  std::vector<std::string_view> actions;
  /// As the node gives it. Nothing if a message chooses the queue, and empty if the action takes none.
  std::optional<std::string> queue;
  std::string connection;
};

/// Something that a pipeline does with objects in S3.
struct BucketUse {
  /// As IAM names them: `s3:GetObject`.
  std::vector<std::string_view> actions;
  /// Empty if a message may name any.
  std::vector<std::string> buckets;
  /// What every key starts with.
  std::string prefix;
  /// Empty for that of the node's queue.
  std::string connection;
};

struct PipelineDefinition {
  std::string name;
  std::string description;
  Position at;
  const TriggerType* trigger_type = nullptr;
  TriggerFactory make_trigger;
  StepPolicy defaults;
  StepList steps;
  std::vector<std::string> step_ids;
  std::vector<QueueUse> queue_uses;
  /// Changes with the pipeline and with all that it uses, so that a reload restarts only what it must.
  std::string fingerprint;
  std::vector<BucketUse> bucket_uses;
};

/// Where a queue lives.
struct Placement {
  /// Null for the embedded broker.
  const ConnectionDefinition* connection = nullptr;
  /// A name, or on a connection also a URL or an ARN.
  std::string address;
  std::string name;
  /// Null if the file does not list it.
  const QueueDefinition* queue = nullptr;

  bool is_embedded() const { return connection == nullptr; }
  bool is_fifo() const { return name.ends_with(".fifo"); }
  /// Changes when calls to the queue would go elsewhere, or find other settings.
  std::string fingerprint() const;
};

/// A whole file, read and checked.
struct Definition {
  static constexpr std::string_view default_connection = "default";

  const ConnectionDefinition* find_connection(std::string_view name) const;
  const QueueDefinition* find_queue(std::string_view key) const;
  std::vector<std::string_view> queue_keys() const;

  /// The connection that a node or a queue names, or the default one. Null for the embedded broker.
  const ConnectionDefinition* connection_for(std::string_view name, bool is_url_or_arn = false) const;
  Placement place(const QueueDefinition& queue) const;
  /// A node's `queue` and `connection`. Throws if `queue` is neither a key, a name, a URL nor an ARN.
  Placement place(std::string_view queue, std::string_view connection) const;
  /// Every queue that the file lists or that a node names outright, each once.
  std::vector<Placement> placements() const;

  /// Where the file lies; its own paths start there.
  std::string folder;
  /// Puts every queue on the embedded broker.
  bool local = false;
  std::vector<ConnectionDefinition> connections;
  /// For URLs and ARNs in a file with no `default` connection: all of it comes from AWS's variables and files.
  ConnectionDefinition implicit_connection;
  std::vector<QueueDefinition> queues;
  std::vector<PipelineDefinition> pipelines;
  std::vector<std::shared_ptr<const TestDefinition>> tests;
  /// The files that it reads besides itself.
  std::set<std::string> included_files;
};

}  // namespace millrace::engine
