#include "admin/provisioning/grants.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "aws/configuration.hpp"
#include "aws/regions.hpp"
#include "base/text.hpp"
#include "engine/provisioning.hpp"
#include "sqs/queue_address.hpp"

namespace millrace::admin {
namespace {

using engine::ConnectionDefinition;
using engine::Placement;
using engine::QueueDefinition;
using Actions = std::vector<std::string_view>;

bool has_action(const Actions& actions, std::string_view action) {
  return std::ranges::contains(actions, action);
}

/// The middle of an ARN.
struct ArnScope {
  std::string arn(std::string_view service, std::string_view resource) const {
    return fmt::format("arn:{}:{}:{}:{}:{}", aws::partition_of(region), service, region, account, resource);
  }

  std::string region;
  std::string account;
};

class NeedsBuilder {
 public:
  NeedsBuilder(const engine::Definition& file, const NeedsOptions& options) : file_(file), options_(options) {}

  void add_queue_use(const engine::QueueUse& use) {
    if (!use.queue) return add_chosen_queue(use);
    if (!use.queue->empty()) return add_messaging(file_.place(*use.queue, use.connection), use.actions);
    const bool all_referenced =
        !file_.queues.empty() && std::ranges::none_of(file_.queues, &QueueDefinition::is_managed);
    if (const ConnectionDefinition* connection = file_.connection_for(use.connection, all_referenced)) {
      needs.grants.push_back({connection, "*", use.actions});
    }
  }

  /// A node with no connection of its own for S3 takes its queue's: one that the pipeline sends to if it stores
  /// objects, and else one that it receives from.
  void add_bucket_use(const engine::BucketUse& use, const engine::PipelineDefinition& pipeline) {
    const std::string_view action = has_action(use.actions, "s3:PutObject") ? "sqs:SendMessage" : "sqs:ReceiveMessage";
    for (const engine::QueueUse& beside : pipeline.queue_uses) {
      if (!has_action(beside.actions, action)) continue;
      Placement queue = beside.queue ? file_.place(*beside.queue, beside.connection)
                                     : Placement{.connection = file_.connection_for(beside.connection)};
      if (!use.connection.empty() || queue.is_embedded()) queue.connection = file_.connection_for(use.connection, true);
      add_objects(use, *queue.connection, sqs::parse_queue_address(queue.address).value_or(sqs::QueueAddress{}).region);
    }
  }

  void add_depths() {
    for (const Placement& placement : file_.placements()) {
      if (!placement.is_embedded()) add_queue(placement, {"sqs:GetQueueAttributes"});
    }
  }

  void add_managed(const QueueDefinition& queue) {
    const Placement placement = file_.place(queue);
    if (placement.is_embedded()) return;
    Actions actions{"sqs:GetQueueAttributes", "sqs:CreateQueue", "sqs:SetQueueAttributes", "sqs:TagQueue"};
    if (!queue.tags.empty()) actions.emplace_back("sqs:UntagQueue");
    add_queue(placement, actions);
    if (queue.dead_letter)
      add_queue(file_.place(*file_.find_queue(queue.dead_letter->queue)), {"sqs:GetQueueAttributes"});

    // To see that a queue was renamed, or changed its type.
    const ArnScope scope = scope_of(*placement.connection, {});
    needs.grants.push_back({placement.connection, "*", {"sqs:ListQueues"}});
    needs.grants.push_back({placement.connection, scope.arn("sqs", "*"), {"sqs:ListQueueTags"}});
    if (const std::optional<std::string> twin = engine::name_of_other_type(queue)) {
      needs.grants.push_back({placement.connection, scope.arn("sqs", *twin), {"sqs:GetQueueUrl"}});
    }
  }

  Needs needs;

 private:
  std::string region_of(const ConnectionDefinition& connection) const {
    if (aws::is_region(connection.region)) return connection.region;
    try {
      const std::string region = aws::Configuration(connection, options_.environment).region();
      return aws::is_region(region) ? region : "";
    } catch (const Error&) {
      // A policy is often made on a machine that lacks the profile.
      return "";
    }
  }

  ArnScope scope_of(const ConnectionDefinition& connection, const sqs::QueueAddress& address) {
    ArnScope scope{address.region, address.account};
    if (scope.region.empty()) scope.region = region_of(connection);
    if (const auto role = split(connection.role_arn, ':'); scope.account.empty() && role.size() > 4)
      scope.account = role[4];
    if (scope.account.empty()) scope.account = options_.account;
    if (scope.region.empty()) {
      scope.region = "*";
      needs.notes.insert(fmt::format("connection {} has no `region`, so any is allowed", connection.name));
    }
    if (scope.account.empty()) {
      scope.account = "*";
      needs.notes.emplace("a queue's name does not tell its account, so any is allowed; give --account");
    }
    return scope;
  }

  ArnScope scope_of(const Placement& placement) {
    return scope_of(*placement.connection, sqs::parse_queue_address(placement.address).value_or(sqs::QueueAddress{}));
  }

  void add_queue(const Placement& placement, Actions actions) {
    if (placement.address == placement.name) actions.emplace_back("sqs:GetQueueUrl");
    needs.grants.push_back({placement.connection, scope_of(placement).arn("sqs", placement.name), std::move(actions)});
  }

  void add_messaging(const Placement& placement, const Actions& actions) {
    if (placement.is_embedded()) return;
    add_queue(placement, actions);
    if (placement.queue == nullptr || !placement.queue->is_managed()) {
      needs.notes.emplace(
          "the file does not tell how its referenced queues are encrypted; for a KMS key of your own, add kms:Decrypt, "
          "and for sending kms:GenerateDataKey");
    }
    if (placement.queue == nullptr) return;
    if (has_action(actions, "sqs:SendMessage")) add_key(*placement.queue, {"kms:Decrypt", "kms:GenerateDataKey"});
    if (has_action(actions, "sqs:ReceiveMessage")) add_keys_for_reading(*placement.queue);
  }

  /// A dead letter stays encrypted with the key of the queue that it came from.
  void add_keys_for_reading(const QueueDefinition& queue) {
    add_key(queue, {"kms:Decrypt"});
    for (const QueueDefinition& source : file_.queues) {
      if (source.dead_letter && source.dead_letter->queue == queue.key) add_keys_for_reading(source);
    }
  }

  void add_key(const QueueDefinition& queue, Actions actions) {
    const Placement placement = file_.place(queue);
    const std::string& key = queue.kms_key;
    const std::size_t alias = key.find("alias/");
    // The policy of AWS's own key lets in whoever may use the queue.
    if (key.empty() || key.ends_with("alias/aws/sqs")) return;
    Grant grant{placement.connection, key, std::move(actions)};
    if (alias != std::string::npos) {
      grant.key_alias = key.substr(alias);
      grant.resource = key.substr(0, alias) + "key/*";
    }
    if (!key.starts_with("arn:")) {
      grant.resource = scope_of(placement).arn("kms", alias == std::string::npos ? "key/" + key : grant.resource);
    }
    needs.grants.push_back(std::move(grant));
  }

  void add_objects(const engine::BucketUse& use, const ConnectionDefinition& connection, const std::string& region) {
    const std::string_view partition = aws::partition_of(region.empty() ? region_of(connection) : region);
    for (const std::string& bucket : use.buckets.empty() ? std::vector<std::string>{"*"} : use.buckets) {
      needs.grants.push_back(
          {&connection, fmt::format("arn:{}:s3:::{}/{}*", partition, bucket, use.prefix), use.actions});
    }
    if (use.buckets.empty()) needs.notes.emplace("with no `bucket`, an event may name any, so all are allowed; set it");
    needs.notes.emplace(
        "for a bucket with a KMS key of your own, add kms:Decrypt, and for storing kms:GenerateDataKey");
  }

  /// A message may give any key of `queues`, or any name on the connection.
  void add_chosen_queue(const engine::QueueUse& use) {
    for (const QueueDefinition& queue : file_.queues) add_messaging(file_.place(queue), use.actions);
    const ConnectionDefinition* connection = file_.connection_for(use.connection);
    if (connection != nullptr) add_queue({.connection = connection, .address = "*", .name = "*"}, use.actions);
    if (!needs.grants.empty()) {
      needs.notes.insert(fmt::format(
          "a template chooses the queue for {}, so every queue in reach is allowed; narrow that to those it can give",
          use.actions.front()));
    }
  }

  const engine::Definition& file_;
  const NeedsOptions& options_;
};

}  // namespace

Needs needs_of_pipelines(const engine::Definition& file, const NeedsOptions& options) {
  NeedsBuilder builder(file, options);
  for (const engine::PipelineDefinition& pipeline : file.pipelines) {
    for (const engine::QueueUse& use : pipeline.queue_uses) builder.add_queue_use(use);
    for (const engine::BucketUse& use : pipeline.bucket_uses) builder.add_bucket_use(use, pipeline);
  }
  if (options.metrics) builder.add_depths();
  return std::move(builder.needs);
}

Needs needs_of_provisioning(const engine::Definition& file, const NeedsOptions& options) {
  NeedsBuilder builder(file, options);
  for (const QueueDefinition& queue : file.queues) {
    if (queue.is_managed()) builder.add_managed(queue);
  }
  return std::move(builder.needs);
}

}  // namespace millrace::admin
