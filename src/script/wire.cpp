#include "script/wire.hpp"

#include <algorithm>

#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "script/failures.hpp"

namespace millrace::script {
namespace {

// No JSON text holds these characters.
constexpr char field_separator = '\x01';
constexpr char record_separator = '\x02';

std::string_view take_part(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

Value value_of(std::string_view json) {
  return Value::from_json(std::string(json));
}

Error failure_from(const Value& explanation) {
  const auto text = [&](std::string_view name) { return std::string(explanation.member(name)->bytes()); };
  return {text("isLimit") == "true" ? ErrorType::limit : ErrorType::script, text("message"), text("solution")};
}

/// One bad byte would spoil the whole batch, or shift a field from one message to the next.
void require_well_formed(std::string_view json) {
  const bool has_control = json.contains(field_separator) || json.contains('\0');
  if (!has_control && is_utf8(json)) return;
  throw Error(ErrorType::script, "the message is not UTF-8 text, so a script cannot read it",
              "Have the producer send UTF-8, or binary data as base64.");
}

}  // namespace

void Wire::add(const Job& job) {
  const std::size_t start = input_.size();
  try {
    Entry entry{.job = &job};
    if (!entries_.empty()) input_ += field_separator;
    input_ += std::to_string(job.plan->id);
    input_ += field_separator;
    input_ += std::to_string(job.overdue.value_or(job.plan->timeouts.size()));
    append_scope(entry);
    entries_.push_back(std::move(entry));
  } catch (...) {
    input_.resize(start);
    throw;
  }
}

void Wire::append_scope(Entry& entry) {
  const Plan& plan = *entry.job->plan;
  const Scope& scope = entry.job->scope;
  if (plan.reads.body && !plan.sees_whole_body && scope.body.kind() == Value::Kind::object) {
    entry.found = find_members(scope.body.bytes(), plan.members);
    input_ += field_separator;
    append_object(input_, plan.members, *entry.found);
  } else if (plan.reads.body) {
    append_value(scope.body);
  }
  if (plan.reads.attributes) append_value(scope.attributes);
  if (plan.reads.meta) append_shared(scope.meta);
  if (plan.reads.vars) append_shared(scope.vars);
  if (plan.reads.locals) append_value(scope.locals);
  if (plan.reads.params) append_shared(scope.params);
}

void Wire::append_shared(const Value& value) {
  // Small values would only push others out, and what is kept counts against the scripts' memory.
  constexpr std::size_t smallest = std::size_t{2} << 10U;
  constexpr std::size_t largest = std::size_t{2} << 20U;
  const std::string_view text = value.bytes();
  if (text.size() < smallest || text.size() > largest) return append_value(value);
  const auto letter = [](std::size_t slot) { return static_cast<char>('a' + slot); };
  for (std::size_t slot = 0; slot < shared_.slots.size(); ++slot) {
    const std::string_view kept = shared_.slots[slot].value.bytes();
    if (kept.data() != text.data() || kept.size() != text.size()) continue;
    input_ += {field_separator, '#', letter(slot)};
    return;
  }
  const std::size_t slot = shared_.next++ % shared_.slots.size();
  shared_.slots[slot] = {value, entries_.size()};
  append_value(value, std::string{'=', letter(slot)});
}

Wire::Shared Wire::shared_after(std::size_t taken) const {
  Shared shared = shared_;
  for (Shared::Slot& slot : shared.slots) {
    if (slot.brought_by >= taken) slot.value = {};
    slot.brought_by.reset();
  }
  return shared;
}

void Wire::append_value(const Value& value, std::string_view prefix) {
  input_ += field_separator;
  input_ += prefix;
  const std::size_t start = input_.size();
  if (value.is_string()) {
    append_json_quoted(input_, value.bytes());
  } else {
    input_ += value.bytes();
  }
  require_well_formed(std::string_view(input_).substr(start));
}

std::vector<Outcome> Wire::read_outcomes(std::string_view output) const {
  std::vector<Outcome> outcomes;
  outcomes.reserve(entries_.size());
  while (!output.empty())
    outcomes.push_back(read_record(entries_.at(outcomes.size()), take_part(output, record_separator)));
  return outcomes;
}

Outcome Wire::read_record(const Entry& entry, std::string_view record) {
  Outcome outcome;
  outcome.completed = parse_number<std::size_t>(take_part(record, field_separator)).value();
  thread_local std::vector<MemberText> changes;
  changes.clear();
  while (!record.empty()) {
    const char tag = record.front();
    std::string_view text = take_part(record, field_separator).substr(1);
    switch (tag) {
      case 'a': outcome.attributes = value_of(text); break;
      case 'b': outcome.body = value_of(text); break;
      case 'v': outcome.vars = value_of(text); break;
      case 'e': outcome.values.push_back(text.empty() ? std::nullopt : std::optional(value_of(text))); break;
      case 'f': outcome.filtered = true; break;
      case 'x': outcome.failure = failure_from(value_of(text)); break;
      default: changes.push_back({.index = parse_number<std::size_t>(take_part(text, ':')).value(), .value = text});
    }
  }
  if (outcome.completed == entry.job->overdue)
    outcome.failure = timeout_failure(entry.job->plan->timeouts[outcome.completed]);
  if (!changes.empty()) apply_changes(entry, changes, outcome);
  if (entry.job->plan->reads.body && outcome.body == entry.job->scope.body) outcome.body.reset();
  return outcome;
}

void Wire::apply_changes(const Entry& entry, std::span<const MemberText> changes, Outcome& outcome) {
  const std::vector<Plan::Member>& names = entry.job->plan->members;
  const std::string_view object = outcome.body ? outcome.body->bytes() : entry.job->scope.body.bytes();
  outcome.body = Value::from_json(entry.found && !outcome.body
                                      ? splice_members(object, names, *entry.found, changes)
                                      : splice_members(object, names, find_members(object, names), changes));
}

}  // namespace millrace::script
