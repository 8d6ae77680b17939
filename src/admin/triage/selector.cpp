#include "admin/triage/selector.hpp"

#include <algorithm>

#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "broker/policies.hpp"
#include "codec/codec.hpp"
#include "engine/attributes.hpp"
#include "nodes/shared/queue_trigger.hpp"

namespace millrace::admin {

std::string_view source_of(const sqs::ReceivedMessage& message) {
  return broker::name_in_arn(message.system.dead_letter_source_arn);
}

Value body_for_scripts(std::string body) {
  return codec::decode(Value::string(std::move(body)), {.encoding = codec::Encoding::automatic}).front();
}

Selector::Selector(script::Runner& scripts, Selection selection) : scripts_(scripts), selection_(std::move(selection)) {
  selection_.search = to_lower(selection_.search);
  std::vector<script::Operation> operations;
  if (!selection_.where.empty()) operations.push_back({script::Filter{selection_.where}});
  if (selection_.repairs()) operations.push_back({selection_.set});
  if (!operations.empty()) program_.emplace(operations);
}

Task<std::vector<Result<bool>>> Selector::choose(std::span<Found> messages) {
  std::vector<Result<bool>> verdicts;
  std::vector<std::pair<std::size_t, Future<script::Outcome>>> runs;
  for (const Found& found : messages) {
    const bool matches = matches_plainly(found.message);
    if (matches && program_) runs.emplace_back(verdicts.size(), scripts_.run(*program_, scope_of(found)));
    verdicts.emplace_back(matches);
  }
  for (auto& run : runs) {
    const std::size_t index = run.first;
    const script::Outcome outcome = co_await run.second;
    verdicts[index] = outcome.failure ? Result<bool>(*outcome.failure) : Result<bool>(!outcome.filtered);
    if (outcome.body && selection_.repairs()) messages[index].message.body = outcome.body->bytes();
  }
  co_return verdicts;
}

bool Selector::matches_plainly(const sqs::ReceivedMessage& message) const {
  if (!selection_.ids.empty() && !selection_.ids.contains(message.message_id)) return false;
  const auto holds = [this](std::string_view text) { return to_lower(text).contains(selection_.search); };
  return selection_.search.empty() || holds(message.message_id) || holds(message.body) ||
         std::ranges::any_of(message.attributes, [&](const auto& entry) { return holds(entry.second.value); });
}

script::Scope Selector::scope_of(const Found& found) const {
  const script::Reads reads = program_->reads();
  script::Scope scope;
  if (reads.body) scope.body = body_for_scripts(found.message.body);
  if (reads.attributes) scope.attributes = engine::attributes_as_value(found.message.attributes);
  if (!reads.meta) return scope;
  JsonWriter meta;
  nodes::write_message_meta(meta.begin_object(), found.message);
  if (const std::string_view source = source_of(found.message); !source.empty()) meta.member("source", source);
  meta.key("failure").begin_object();
  for (const auto& [name, text] : found.failure) meta.member(name, text);
  scope.meta = Value::from_json(meta.end_object().end_object().take());
  return scope;
}

}  // namespace millrace::admin
