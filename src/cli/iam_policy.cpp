#include "admin/provisioning/iam_policy.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "admin/provisioning/clients.hpp"
#include "admin/reference/pretty_json.hpp"
#include "base/text.hpp"
#include "cli/command_line.hpp"
#include "cli/pipeline_file.hpp"
#include "nodes/all.hpp"

namespace millrace::cli {
namespace {

struct IamPolicyOptions {
  void declare(Command& command) {
    command.argument("FILE", file, "The pipeline file");
    command.flag("--apply", for_apply, "For `plan` and `apply`, and not for `run`");
    command.flag("--metrics", metrics, "Also let metrics and the console read the depth of each queue");
    command.option("--account", "ID", account, "The account of the queues that are given by name");
    command.option("--connection", "NAME", holder.connection, "Only what this connection's role, or its keys, need");
    command.flag("--caller", holder.caller, "Only what is needed before any `role_arn` is assumed");
  }

  std::string file;
  bool for_apply = false;
  bool metrics = false;
  std::string account;
  admin::PolicyHolder holder;
};

/// AWS's console shows it as 1234-5678-9012.
std::string account_number(std::string_view typed) {
  std::string digits(trim(typed));
  std::erase(digits, '-');
  if (digits.empty() || (digits.size() == 12 && parse_number<std::uint64_t>(digits))) return digits;
  throw Error(ErrorType::configuration, "--account is not an account's id", "Give its 12 digits.");
}

void require_connection(const engine::Definition& file, const std::string& name) {
  std::vector<std::string_view> names;
  for (const engine::ConnectionDefinition* connection : admin::connections_of(file)) names.push_back(connection->name);
  if (name.empty() || std::ranges::count(names, name) > 0) return;
  throw Error(ErrorType::configuration, fmt::format("the file has no connection `{}`", name),
              names.empty() ? "Leave --connection out." : fmt::format("Use one of: {}.", join(names, ", ")));
}

bool has_several_identities(const std::vector<admin::Grant>& grants) {
  return std::ranges::any_of(grants, [&](const admin::Grant& grant) {
    const engine::ConnectionDefinition& first = *grants.front().connection;
    return !grant.connection->role_arn.empty() || grant.connection->profile != first.profile ||
           grant.connection->access_key_id != first.access_key_id;
  });
}

ExitStatus print_iam_policy(const IamPolicyOptions& options) {
  const admin::NeedsOptions context{.account = account_number(options.account), .metrics = options.metrics};
  const std::shared_ptr<const engine::Definition> file = load_and_report(options.file, {nodes::all()});
  if (!file) return bad_usage;
  require_connection(*file, options.holder.connection);
  const admin::Needs needs =
      options.for_apply ? admin::needs_of_provisioning(*file, context) : admin::needs_of_pipelines(*file, context);
  const std::optional<std::string> policy = admin::iam_policy(needs.grants, options.holder);
  if (!policy) {
    fmt::print(stderr, "No permission is needed, so there is no policy to print.\n");
    return success;
  }
  fmt::print("{}\n", admin::pretty_json(Value::from_json(*policy)));
  for (const std::string& note : needs.notes) fmt::print(stderr, "note: {}\n", note);
  if (options.holder.connection.empty() && !options.holder.caller && has_several_identities(needs.grants)) {
    fmt::print(stderr,
               "note: this is what several identities need together; --connection NAME gives one connection's part, "
               "and --caller that of whoever assumes the roles\n");
  }
  return success;
}

}  // namespace

void add_iam_policy(Command& root) {
  root.add("iam-policy", "Print the least IAM policy that a file needs", print_iam_policy);
}

}  // namespace millrace::cli
