#include "broker/policies.hpp"

#include <algorithm>
#include <array>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "base/text.hpp"
#include "sqs/errors.hpp"
#include "sqs/validation.hpp"
#include "sqs/wire/json.hpp"

namespace millrace::broker {
namespace {

namespace json = boost::json;

constexpr std::size_t max_policy_bytes = 8192;
constexpr std::size_t max_statements = 20;
constexpr std::size_t max_principals = 50;
constexpr std::size_t max_statement_actions = 7;
constexpr std::size_t max_redrive_sources = 10;

/// Those that a queue's owner can grant to another account.
constexpr std::array<std::string_view, 12> shareable_actions{"*",
                                                             "SendMessage",
                                                             "ReceiveMessage",
                                                             "DeleteMessage",
                                                             "ChangeMessageVisibility",
                                                             "GetQueueAttributes",
                                                             "GetQueueUrl",
                                                             "ListDeadLetterSourceQueues",
                                                             "PurgeQueue",
                                                             "StartMessageMoveTask",
                                                             "CancelMessageMoveTask",
                                                             "ListMessageMoveTasks"};

std::optional<json::object> parse_policy(std::string_view text) {
  json::error_code error;
  json::value parsed = json::parse(text, error);
  if (error || !parsed.is_object()) return std::nullopt;
  return std::move(parsed.get_object());
}

/// A string as itself, anything else as JSON.
std::string policy_text(const json::value& value) {
  return value.is_string() ? std::string(value.get_string()) : json::serialize(value);
}

/// A policy may give one statement without an array around it.
json::array statements_of(const json::object& policy) {
  const json::value* statements = policy.if_contains("Statement");
  if (statements == nullptr) return {};
  return statements->is_array() ? statements->get_array() : json::array(1, *statements);
}

json::array::iterator find_statement(json::array& statements, std::string_view label) {
  return std::find_if(statements.begin(), statements.end(), [label](const json::value& statement) {
    const json::value* id = statement.is_object() ? statement.get_object().if_contains("Sid") : nullptr;
    return id != nullptr && policy_text(*id) == label;
  });
}

json::value one_or_many(const std::vector<std::string>& texts, std::string_view prefix, std::string_view suffix) {
  json::array all;
  for (const std::string& text : texts) all.emplace_back(fmt::format("{}{}{}", prefix, text, suffix));
  if (all.size() == 1) return all.front();
  return all;
}

void require_at_most(std::size_t most, std::size_t found, std::string_view things) {
  if (found <= most) return;
  Error error =
      sqs::make_error("OverLimit", fmt::format("{} {} were found, maximum allowed is {}.", found, things, most));
  throw Error(ErrorType::limit, error.message, "Make the queue's policy smaller.", error.aws_code);
}

void check_permission(const AddPermissionRequest& request) {
  if (request.label.empty()) throw sqs::missing_parameter("Label");
  if (request.account_ids.empty()) throw sqs::missing_parameter("AWSAccountIds");
  if (request.actions.empty()) throw sqs::missing_parameter("Actions");
  if (!sqs::is_plain_name(request.label)) {
    throw sqs::invalid_parameter(
        request.label, "Label",
        "Can only include alphanumeric characters, hyphens, or underscores. 1 to 80 in length.");
  }
  require_at_most(max_statement_actions, request.actions.size(), "Actions");
  require_at_most(max_principals, request.account_ids.size(), "Principals");
  for (const std::string& action : request.actions) {
    if (!std::ranges::contains(shareable_actions, action)) {
      throw sqs::invalid_parameter("SQS:" + action, "ActionName",
                                   "Please refer to the appropriate WSDL for a list of valid actions.");
    }
  }
}

}  // namespace

RedrivePolicy parse_redrive_policy(std::string_view text) {
  const auto refuse = [text](std::string_view reason) { return sqs::invalid_parameter(text, "RedrivePolicy", reason); };
  const std::optional<json::object> policy = parse_policy(text);
  if (!policy) throw refuse("Redrive policy is not a valid JSON map.");
  for (const std::string_view name : {"maxReceiveCount", "deadLetterTargetArn"}) {
    if (!policy->contains(name)) {
      throw refuse(fmt::format("Redrive policy does not contain mandatory attribute: {}.", name));
    }
  }
  if (policy->size() > 2) {
    throw refuse("Only following attributes are supported: [deadLetterTargetArn, maxReceiveCount].");
  }
  const std::string count_text = policy_text(policy->at("maxReceiveCount"));
  const std::optional<int> count = parse_number<int>(count_text);
  if (!count || *count < 1 || *count > sqs::max_receive_count) {
    throw refuse(fmt::format("Invalid value for maxReceiveCount: {}, valid values are from 1 to 1000 both inclusive.",
                             count_text));
  }
  std::string target = policy_text(policy->at("deadLetterTargetArn"));
  if (name_in_arn(target).empty()) throw refuse("Invalid value for deadLetterTargetArn.");
  return {std::move(target), static_cast<std::uint32_t>(*count)};
}

std::string normalise_redrive_policy(std::string_view text) {
  const RedrivePolicy policy = parse_redrive_policy(text);
  return json::serialize(
      json::object{{"deadLetterTargetArn", policy.target_arn}, {"maxReceiveCount", policy.max_receive_count}});
}

std::string normalise_redrive_allow_policy(std::string_view text) {
  const auto refuse = [text](std::string_view reason) {
    return sqs::invalid_parameter(text, "RedriveAllowPolicy", reason);
  };
  const std::optional<json::object> policy = parse_policy(text);
  if (!policy || text.size() > max_policy_bytes) throw refuse("Redrive allow policy is not a valid JSON map.");
  const json::value* permission = policy->if_contains("redrivePermission");
  if (permission == nullptr || (*permission != "allowAll" && *permission != "denyAll" && *permission != "byQueue")) {
    throw refuse("redrivePermission must be allowAll, denyAll or byQueue.");
  }
  const json::value* sources = policy->if_contains("sourceQueueArns");
  if ((sources != nullptr) != (*permission == "byQueue")) {
    throw refuse("sourceQueueArns must be given when, and only when, redrivePermission is byQueue.");
  }
  const auto is_arn = [](const json::value& source) { return !name_in_arn(policy_text(source)).empty(); };
  if (sources != nullptr && (!sources->is_array() || sources->get_array().size() > max_redrive_sources ||
                             !std::ranges::all_of(sources->get_array(), is_arn))) {
    throw refuse("sourceQueueArns must be a list of at most 10 queue ARNs.");
  }
  return json::serialize(*policy);
}

bool allows_redrive_from(std::string_view policy, std::string_view source_name) {
  const std::optional<json::object> parsed = parse_policy(policy);
  if (!parsed || parsed->at("redrivePermission") == "allowAll") return true;
  const json::value* sources = parsed->if_contains("sourceQueueArns");
  return sources != nullptr && std::ranges::any_of(sources->as_array(), [source_name](const json::value& source) {
           return name_in_arn(source.as_string()) == source_name;
         });
}

std::string normalise_access_policy(std::string_view text) {
  const std::optional<json::object> policy = parse_policy(text);
  if (!policy) throw sqs::make_error("InvalidAttributeValue", "Invalid value for the parameter Policy.");
  std::string compact = sqs::wire::without_white_space(text);
  require_at_most(max_statements, statements_of(*policy).size(), "Statements");
  require_at_most(max_policy_bytes, compact.size(), "bytes");
  return compact;
}

std::string with_permission(std::string_view policy, std::string_view queue_arn, const AddPermissionRequest& request) {
  check_permission(request);
  json::object document = parse_policy(policy).value_or(
      json::object{{"Version", "2008-10-17"}, {"Id", fmt::format("{}/SQSDefaultPolicy", queue_arn)}});
  json::array statements = statements_of(document);
  if (find_statement(statements, request.label) != statements.end()) {
    throw sqs::invalid_parameter(request.label, "Label", "Already exists.");
  }
  const std::string principal_prefix = fmt::format("arn:{}:iam::", split(queue_arn, ':')[1]);
  statements.emplace_back(
      json::object{{"Sid", request.label},
                   {"Effect", "Allow"},
                   {"Principal", json::object{{"AWS", one_or_many(request.account_ids, principal_prefix, ":root")}}},
                   {"Action", one_or_many(request.actions, "SQS:", "")},
                   {"Resource", queue_arn}});
  document["Statement"] = std::move(statements);
  return normalise_access_policy(json::serialize(document));
}

std::string without_permission(std::string_view policy, std::string_view label) {
  if (label.empty()) throw sqs::missing_parameter("Label");
  json::object document = parse_policy(policy).value_or(json::object());
  json::array statements = statements_of(document);
  const json::array::iterator found = find_statement(statements, label);
  if (found == statements.end()) throw sqs::invalid_parameter(label, "Label", "can't find label.");
  statements.erase(found);
  if (statements.empty()) return {};
  document["Statement"] = std::move(statements);
  return json::serialize(document);
}

std::string_view name_in_arn(std::string_view arn) {
  const std::vector<std::string_view> fields = split(arn, ':');
  return fields.size() == 6 && fields[0] == "arn" && fields[2] == "sqs" ? fields[5] : std::string_view();
}

}  // namespace millrace::broker
