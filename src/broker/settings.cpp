#include "broker/settings.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.hpp"
#include "sqs/errors.hpp"
#include "sqs/limits.hpp"

namespace millrace::broker {
namespace {

/// Gives the value as it will read back, or nothing if it is not valid.
using Normaliser = std::optional<std::string> (*)(std::string_view);

template <std::int64_t Lowest, std::int64_t Highest>
std::optional<std::string> whole_number(std::string_view text) {
  const std::optional<std::int64_t> number = parse_number<std::int64_t>(text);
  if (!number || *number < Lowest || *number > Highest) return std::nullopt;
  return std::to_string(*number);
}

std::optional<std::string> one_of(std::string_view text, std::string_view first, std::string_view second) {
  return text == first || text == second ? std::optional<std::string>(text) : std::nullopt;
}

std::optional<std::string> true_or_false(std::string_view text) {
  return one_of(to_lower(text), "true", "false");
}

std::optional<std::string> key_id(std::string_view text) {
  return text.size() <= 2048 ? std::optional<std::string>(text) : std::nullopt;
}

template <std::string (*Normalise)(std::string_view)>
std::optional<std::string> removable(std::string_view text) {
  return text.empty() ? std::string() : Normalise(text);
}

struct AttributeRule {
  std::string_view name;
  Normaliser normalise;
  /// Empty for one that is absent until it is set.
  std::string_view initial;
  bool fifo_only = false;
};

constexpr std::array<AttributeRule, 15> attribute_rules{{
    {"VisibilityTimeout", whole_number<0, sqs::max_visibility_timeout.count()>, "30"},
    {"DelaySeconds", whole_number<0, sqs::max_delay.count()>, "0"},
    {"ReceiveMessageWaitTimeSeconds", whole_number<0, sqs::max_wait_time.count()>, "0"},
    {"MaximumMessageSize", whole_number<1024, sqs::max_message_bytes>, "1048576"},
    {"MessageRetentionPeriod", whole_number<sqs::min_retention.count(), sqs::max_retention.count()>, "345600"},
    {"SqsManagedSseEnabled", true_or_false, "true"},
    {"KmsMasterKeyId", key_id},
    {"KmsDataKeyReusePeriodSeconds", whole_number<60, 86'400>},
    {"Policy", removable<normalise_access_policy>},
    {"RedrivePolicy", removable<normalise_redrive_policy>},
    {"RedriveAllowPolicy", removable<normalise_redrive_allow_policy>},
    {"FifoQueue", true_or_false, "true", true},
    {"ContentBasedDeduplication", true_or_false, "false", true},
    {"DeduplicationScope", [](std::string_view text) { return one_of(text, "queue", "messageGroup"); }, "queue", true},
    {"FifoThroughputLimit", [](std::string_view text) { return one_of(text, "perQueue", "perMessageGroupId"); },
     "perQueue", true},
}};

const AttributeRule& rule_for(std::string_view name, bool fifo) {
  const auto* rule = std::ranges::find(attribute_rules, name, &AttributeRule::name);
  if (rule == attribute_rules.end() || (rule->fifo_only && !fifo)) {
    throw sqs::make_error("InvalidAttributeName", fmt::format("Unknown Attribute {}.", name));
  }
  return *rule;
}

Error invalid_attribute(std::string_view name, std::string_view reason = {}) {
  return sqs::make_error("InvalidAttributeValue", fmt::format("Invalid value for the parameter {}.{}{}", name,
                                                              reason.empty() ? "" : " Reason: ", reason));
}

/// A queue has one kind of encryption at a time, so choosing one turns the other off.
void settle_encryption(sqs::StringMap& attributes, const sqs::StringMap& changes) {
  const bool key_chosen = !value_of(changes, "KmsMasterKeyId").empty();
  const bool managed_chosen = value_of(changes, "SqsManagedSseEnabled") == "true";
  if (key_chosen && managed_chosen) {
    throw sqs::make_error("InvalidAttributeName",
                          "You can use one type of server-side encryption (SSE) at one time. You can either enable KMS "
                          "SSE or SQS SSE.");
  }
  if (key_chosen) {
    attributes["SqsManagedSseEnabled"] = "false";
    attributes.try_emplace("KmsDataKeyReusePeriodSeconds", "300");
  } else if ((managed_chosen || changes.contains("KmsMasterKeyId")) && attributes.erase("KmsMasterKeyId") > 0) {
    attributes.erase("KmsDataKeyReusePeriodSeconds");
  }
}

std::int64_t number_of(const sqs::StringMap& attributes, std::string_view name) {
  return parse_number<std::int64_t>(value_of(attributes, name)).value();
}

}  // namespace

sqs::StringMap default_attributes(bool fifo) {
  sqs::StringMap attributes;
  for (const AttributeRule& rule : attribute_rules) {
    if (!rule.initial.empty() && (fifo || !rule.fifo_only)) attributes.emplace(rule.name, rule.initial);
  }
  return attributes;
}

sqs::StringMap normalise_attributes(const sqs::StringMap& given, bool fifo) {
  sqs::StringMap normalised;
  for (const auto& [name, text] : given) {
    if (!fifo && (name == "DeduplicationScope" || name == "FifoThroughputLimit")) {
      throw sqs::make_error("InvalidAttributeName",
                            fmt::format("You can specify the {} only when FifoQueue is set to true.", name));
    }
    std::optional<std::string> value = rule_for(name, fifo).normalise(text);
    if (!value) throw invalid_attribute(name);
    if (name == "FifoQueue" && value != "true") throw invalid_attribute(name, "Modifying queue type is not supported.");
    normalised.emplace(name, std::move(*value));
  }
  return normalised;
}

sqs::StringMap merge_attributes(sqs::StringMap current, const sqs::StringMap& changes) {
  for (const auto& [name, value] : changes) current[name] = value;
  settle_encryption(current, changes);
  std::erase_if(current, [](const auto& attribute) { return attribute.second.empty(); });
  if (value_of(current, "FifoThroughputLimit") == "perMessageGroupId" &&
      value_of(current, "DeduplicationScope") != "messageGroup") {
    throw invalid_attribute(
        "FifoThroughputLimit",
        "To set FifoThroughputLimit to perMessageGroupId, DeduplicationScope must be messageGroup.");
  }
  return current;
}

void require_settable(std::string_view name, bool fifo) {
  rule_for(name, fifo);
}

std::string_view value_of(const sqs::StringMap& map, std::string_view key) {
  const auto found = map.find(key);
  return found == map.end() ? std::string_view() : found->second;
}

Settings::Settings(const sqs::StringMap& attributes)
    : fifo(attributes.contains("FifoQueue")),
      content_dedup(value_of(attributes, "ContentBasedDeduplication") == "true"),
      dedup_by_group(value_of(attributes, "DeduplicationScope") == "messageGroup"),
      visibility_timeout(number_of(attributes, "VisibilityTimeout")),
      delay(number_of(attributes, "DelaySeconds")),
      wait_time(number_of(attributes, "ReceiveMessageWaitTimeSeconds")),
      retention(number_of(attributes, "MessageRetentionPeriod")),
      max_message_bytes(number_of(attributes, "MaximumMessageSize")) {
  if (attributes.contains("RedrivePolicy")) redrive = parse_redrive_policy(value_of(attributes, "RedrivePolicy"));
}

}  // namespace millrace::broker
