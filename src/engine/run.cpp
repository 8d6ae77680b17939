#include "engine/run.hpp"

#include "engine/attributes.hpp"

namespace millrace::engine {
namespace {

Value object_or_empty(const Value& object) {
  static const Value empty = Value::from_json("{}");
  return object.kind() == Value::Kind::null ? empty : object;
}

Value meta_of(const Run& run, std::string_view pipeline) {
  constexpr std::size_t large = 16'384;
  auto& known = run.source.large_meta;
  if (known && known->first == run.message.sqs) return known->second;
  JsonWriter meta;
  meta.begin_object().member("pipeline", pipeline).member("timestamp", format_rfc3339(run.source.fired_at));
  run.source.write_meta(meta);
  if (const std::optional<Message::SqsMeta>& sqs = run.message.sqs) {
    meta.key("sqs").begin_object().member("operation", sqs->operation);
    if (!sqs->queue_url.empty()) meta.member("queueUrl", sqs->queue_url);
    meta.member("count", sqs->count)
        .member("autoDeleted", sqs->auto_deleted)
        .member("deleted", sqs->deleted)
        .end_object();
  }
  Value built = Value::from_json(meta.end_object().take());
  if (built.bytes().size() >= large) known.emplace(run.message.sqs, built);
  return built;
}

}  // namespace

script::Scope Run::scope(script::Reads reads, std::string_view pipeline) const {
  script::Scope scope{.body = message.body()};
  if (reads.attributes) scope.attributes = attributes_as_value(message.attributes);
  if (reads.meta) scope.meta = meta_of(*this, pipeline);
  if (reads.vars) scope.vars = object_or_empty(message.vars);
  if (reads.locals) scope.locals = object_or_empty(message.locals);
  if (reads.params) scope.params = message.params;
  return scope;
}

}  // namespace millrace::engine
