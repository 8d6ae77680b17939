#include "admin/rehearsal/samples.hpp"

#include "base/task_group.hpp"
#include "base/text.hpp"
#include "engine/attributes.hpp"

namespace millrace::admin {
namespace {

sqs::MessageAttributes sample_attributes(const engine::Sample& sample) {
  return engine::attributes_from_value(Value::object(sample.attributes), {});
}

}  // namespace

Entrance entrance_of(const engine::PipelineDefinition& pipeline) {
  const std::string_view trigger = pipeline.trigger_type->name;
  if (trigger == "sqs") return Entrance::queue;
  if (trigger == "http") return Entrance::request;
  return trigger == "schedule" ? Entrance::clock : Entrance::record;
}

std::string polled_queue(const engine::Pipeline& pipeline) {
  const engine::QueueUse& by_trigger = pipeline.definition().queue_uses.front();
  return pipeline.file().place(*by_trigger.queue, by_trigger.connection).name;
}

void ensure_queue(VirtualHost& world, const std::string& name) {
  if (block_on(world.loop, attempt(world.broker.get_queue_url(name))).ok()) return;
  sqs::CreateQueueRequest request{.name = name};
  if (name.ends_with(".fifo")) request.attributes["FifoQueue"] = "true";
  block_on(world.loop, world.broker.create_queue(request));
}

std::string enqueue(VirtualHost& world, const std::string& queue, const engine::Sample& sample) {
  sqs::OutgoingMessage message{.body = std::string(sample.body ? sample.body->bytes() : "{}"),
                               .attributes = sample_attributes(sample)};
  if (!sample.group_id.empty()) message.group_id = sample.group_id;
  if (!sample.dedup_id.empty()) message.dedup_id = sample.dedup_id;
  if (queue.ends_with(".fifo")) {
    message.group_id = message.group_id.value_or("default");
    message.dedup_id = message.dedup_id.value_or(format_uuid(world.loop.random().uuid()));
  }
  return block_on(world.loop, world.broker.send_message(queue, message)).message_id;
}

Task<net::HttpResponse> post_sample(VirtualHost& world, const engine::Trigger& trigger, const engine::Sample& sample) {
  net::HttpRequest request = trigger.blank_request().value();
  if (!sample.path.empty()) request.target = sample.path;
  if (sample.body) request.body = sample.body->bytes();
  for (const auto& header : sample.headers) {
    std::erase_if(request.headers, [&](const auto& given) { return equal_ignoring_case(given.first, header.first); });
    request.headers.push_back(header);
  }
  co_return co_await world.routes.serve(request);
}

engine::Message record_of(const engine::Sample& sample) {
  engine::Message message;
  message.set_body(sample.body.value_or(Value::object({})));
  message.attributes = sample_attributes(sample);
  return message;
}

Value parsed_or_text(std::string_view text) {
  return codec::decode(Value::string(std::string(text)), {.encoding = codec::Encoding::automatic}).front();
}

SampleSource::SampleSource(Loop& loop, Value::Members meta, std::string group_id)
    : Source(loop.wall_time()),
      id_(format_uuid(loop.random().uuid())),
      meta_(std::move(meta)),
      group_id_(std::move(group_id)) {}

void SampleSource::write_meta(JsonWriter& meta) const {
  for (const auto& [name, value] : meta_) meta.member(name, value);
}

}  // namespace millrace::admin
