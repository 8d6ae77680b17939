#include "admin/provisioning/differences.hpp"

#include <fmt/core.h>

#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "broker/policies.hpp"
#include "broker/settings.hpp"

namespace millrace::admin {
namespace {

using broker::value_of;

constexpr std::string_view unset = "none";

Seconds seconds_in(const sqs::StringMap& attributes, std::string_view name) {
  return Seconds(parse_number<int>(value_of(attributes, name)).value_or(0));
}

/// By name, since a dead-letter queue shares its source's account and region.
std::string dead_letter_in(const sqs::StringMap& attributes) {
  const std::string_view text = value_of(attributes, "RedrivePolicy");
  if (text.empty()) return std::string(unset);
  const broker::RedrivePolicy policy = broker::parse_redrive_policy(text);
  return fmt::format("{} after {}", broker::name_in_arn(policy.target_arn), policy.max_receive_count);
}

std::string throughput_in(const sqs::StringMap& attributes) {
  if (value_of(attributes, "DeduplicationScope") != "messageGroup") return "false";
  return value_of(attributes, "FifoThroughputLimit") == "perMessageGroupId" ? "true" : "only deduplication by group";
}

struct ShownSetting {
  std::string_view name;
  /// The attributes that hold it.
  std::vector<std::string> attributes;
  std::string text;
};

/// In the file's words. Settings are compared in this form, so that no way of writing one counts as a change.
std::vector<ShownSetting> in_words_of_file(const sqs::StringMap& attributes) {
  const auto duration = [&](std::string_view name, const std::string& attribute) {
    return ShownSetting{name, {attribute}, format_duration(seconds_in(attributes, attribute))};
  };
  const std::string_view key = value_of(attributes, "KmsMasterKeyId");
  const bool content_dedup = equal_ignoring_case(value_of(attributes, "ContentBasedDeduplication"), "true");
  return {duration("visibility_timeout", "VisibilityTimeout"),
          duration("retention", "MessageRetentionPeriod"),
          duration("delay", "DelaySeconds"),
          {"dead_letter", {"RedrivePolicy"}, dead_letter_in(attributes)},
          {"content_dedup", {"ContentBasedDeduplication"}, content_dedup ? "true" : "false"},
          {"high_throughput", {"DeduplicationScope", "FifoThroughputLimit"}, throughput_in(attributes)},
          {"kms_key", {"KmsMasterKeyId"}, std::string(key.empty() ? unset : key)}};
}

void compare_settings(QueueChange& change, const engine::Definition& file, const sqs::StringMap& current) {
  const engine::QueueDefinition& queue = *change.queue;
  const std::string target = queue.dead_letter ? file.find_queue(queue.dead_letter->queue)->name : "";
  const std::vector<ShownSetting> wanted = in_words_of_file(queue.attributes("arn:aws:sqs:region:0:" + target));
  const std::vector<ShownSetting> actual = in_words_of_file(current);
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    const ShownSetting& setting = wanted[index];
    if (setting.text == actual[index].text) continue;
    const std::string before = change.action == QueueChange::Action::create ? "" : actual[index].text + " -> ";
    change.details.push_back(fmt::format("{}: {}{}", setting.name, before, setting.text));
    change.attributes.insert(change.attributes.end(), setting.attributes.begin(), setting.attributes.end());
  }
}

void compare_tags(QueueChange& change, const sqs::StringMap& current) {
  sqs::StringMap wanted(change.queue->tags.begin(), change.queue->tags.end());
  wanted[std::string(key_tag)] = change.queue->key;
  for (const auto& [name, value] : wanted) {
    const auto found = current.find(name);
    if (found != current.end() && found->second == value) continue;
    const std::string before = found == current.end() ? "" : json_quoted(found->second) + " -> ";
    change.details.push_back(fmt::format("tag {}: {}{}", name, before, json_quoted(value)));
    change.tags_to_set[name] = value;
  }
  // With no `tags`, the file leaves them to others. Those that start with `aws:` are AWS's own.
  if (change.queue->tags.empty()) return;
  for (const auto& [name, value] : current) {
    if (wanted.contains(name) || name.starts_with("aws:")) continue;
    change.details.push_back(fmt::format("tag {}: {} -> {}", name, json_quoted(value), unset));
    change.tags_to_remove.push_back(name);
  }
}

std::string warning_for(const engine::QueueDefinition& queue, const sqs::StringMap& current) {
  std::vector<std::string> warnings;
  if (queue.retention < seconds_in(current, "MessageRetentionPeriod")) {
    warnings.push_back(fmt::format("SQS will delete every message that is older than {}; {} waiting now.",
                                   format_duration(queue.retention), value_of(current, "ApproximateNumberOfMessages")));
  }
  if (queue.kms_key.empty() && !value_of(current, "KmsMasterKeyId").empty()) {
    warnings.emplace_back("New messages will be encrypted with SQS's own key, and no longer with the KMS key.");
  }
  return join(warnings, " ");
}

}  // namespace

void find_differences(QueueChange& change, const engine::Definition& file, const std::optional<QueueState>& current) {
  const QueueState state = current.value_or(QueueState{engine::QueueDefinition().attributes("")});
  compare_settings(change, file, state.attributes);
  compare_tags(change, state.tags);
  if (current) change.warning = warning_for(*change.queue, current->attributes);
}

}  // namespace millrace::admin
