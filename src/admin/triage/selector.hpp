#pragma once

#include <set>

#include "admin/triage/scan.hpp"
#include "script/runner.hpp"

namespace millrace::admin {

/// Which messages to take, and how to repair them. A message must meet each condition that is set.
struct Selection {
  std::set<std::string, std::less<>> ids;
  /// Text that its id, its body or an attribute's value holds, in any ASCII case.
  std::string search;
  /// An expression over `body`, `attributes` and `meta`.
  std::string where;
  /// As in a `set` step.
  script::Set set;

  bool takes_all() const { return ids.empty() && search.empty() && where.empty(); }
  bool repairs() const { return !set.expressions_by_path.empty(); }
};

/// The name of the queue that dead-lettered it; empty if none did.
std::string_view source_of(const sqs::ReceivedMessage& message);
/// What scripts see of a body: JSON where it parses, and else the string.
Value body_for_scripts(std::string body);

class Selector {
 public:
  /// Throws if an expression or a path does not parse.
  Selector(script::Runner& scripts, Selection selection);

  /// For each message, whether it is chosen, or why that cannot be told. Those that are chosen are repaired in place.
  Task<std::vector<Result<bool>>> choose(std::span<Found> messages);
  const Selection& selection() const { return selection_; }

 private:
  bool matches_plainly(const sqs::ReceivedMessage& message) const;
  script::Scope scope_of(const Found& found) const;

  script::Runner& scripts_;
  Selection selection_;
  std::optional<script::Program> program_;
};

}  // namespace millrace::admin
