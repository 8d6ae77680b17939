#include "admin/provisioning/iam_policy.hpp"

#include <map>

#include "base/json_writer.hpp"

namespace millrace::admin {
namespace {

using SortedNames = std::set<std::string_view>;
/// By resource and key alias.
using ActionsByResource = std::map<std::pair<std::string_view, std::string_view>, SortedNames>;

ActionsByResource actions_of(const std::vector<Grant>& grants, const PolicyHolder& holder) {
  ActionsByResource actions;
  for (const Grant& grant : grants) {
    if (!holder.connection.empty() && holder.connection != grant.connection->name) continue;
    const std::string& role = grant.connection->role_arn;
    if (!role.empty() && (holder.caller || holder.connection.empty())) actions[{role, ""}].emplace("sts:AssumeRole");
    if (role.empty() || !holder.caller) {
      actions[{grant.resource, grant.key_alias}].insert(grant.actions.begin(), grant.actions.end());
    }
  }
  return actions;
}

void write_names(JsonWriter& json, std::string_view member, const SortedNames& names) {
  json.key(member).begin_array();
  for (const std::string_view name : names) json.value(name);
  json.end_array();
}

}  // namespace

std::optional<std::string> iam_policy(const std::vector<Grant>& grants, const PolicyHolder& holder) {
  // Resources that need the same share a statement, since IAM limits a policy's size.
  std::map<std::pair<SortedNames, std::string_view>, SortedNames> statements;
  for (const auto& [target, actions] : actions_of(grants, holder))
    statements[{actions, target.second}].insert(target.first);
  if (statements.empty()) return std::nullopt;

  JsonWriter json;
  json.begin_object().member("Version", std::string_view("2012-10-17")).key("Statement").begin_array();
  for (const auto& [what, resources] : statements) {
    const auto& [actions, key_alias] = what;
    json.begin_object().member("Effect", std::string_view("Allow"));
    write_names(json, "Action", actions);
    write_names(json, "Resource", resources);
    if (!key_alias.empty()) {
      json.key("Condition").begin_object().key("ForAnyValue:StringEquals").begin_object();
      json.member("kms:ResourceAliases", key_alias).end_object().end_object();
    }
    json.end_object();
  }
  return json.end_array().end_object().take();
}

}  // namespace millrace::admin
