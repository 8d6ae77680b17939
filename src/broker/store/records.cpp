#include "broker/store/records.hpp"

#include "broker/queue/bytes.hpp"

namespace millrace::broker {
namespace {

static_assert(sizeof(Progress) == 40 && sizeof(DedupWindow::Entry) == 48, "these are stored as they lie in memory");

void write_map(ByteWriter& writer, const sqs::StringMap& map) {
  writer.count(map.size());
  for (const auto& [key, value] : map) writer.text(key).text(value);
}

sqs::StringMap read_map(ByteReader& reader) {
  sqs::StringMap map;
  for (std::uint32_t left = reader.count(); left > 0; --left) {
    const std::string_view key = reader.text();
    map.emplace(key, reader.text());
  }
  return map;
}

void write_task(ByteWriter& writer, const MoveTask& task) {
  writer.text(task.id).fixed(task.status).text(task.destination_arn).fixed(task.max_per_second);
  writer.fixed(task.moved).fixed(task.to_move).fixed(task.started_at).text(task.failure_reason);
}

MoveTask read_task(ByteReader& reader) {
  return {.id = std::string(reader.text()),
          .status = reader.fixed<MoveTask::Status>(),
          .destination_arn = std::string(reader.text()),
          .max_per_second = reader.fixed<std::int32_t>(),
          .moved = reader.fixed<std::int64_t>(),
          .to_move = reader.fixed<std::int64_t>(),
          .started_at = reader.fixed<WallTime>(),
          .failure_reason = std::string(reader.text())};
}

}  // namespace

std::string encode_definition(const Definition& definition) {
  std::string record;
  ByteWriter writer(record);
  writer.fixed(definition.id).text(definition.name);
  writer.fixed(definition.created_at).fixed(definition.modified_at).fixed(definition.rescoped_at);
  writer.fixed(definition.purged_before).fixed(definition.unused_from);
  write_map(writer, definition.attributes);
  write_map(writer, definition.tags);
  for (const MoveTask& task : definition.move_tasks) write_task(writer, task);
  return record;
}

Definition decode_definition(std::string_view record) {
  ByteReader reader(record);
  Definition definition{.id = reader.fixed<QueueId>(),
                        .name = std::string(reader.text()),
                        .created_at = reader.fixed<WallTime>(),
                        .modified_at = reader.fixed<WallTime>(),
                        .rescoped_at = reader.fixed<WallTime>(),
                        .purged_before = reader.fixed<Position>(),
                        .unused_from = reader.fixed<Position>(),
                        .attributes = read_map(reader),
                        .tags = read_map(reader)};
  while (!reader.done()) definition.move_tasks.push_back(read_task(reader));
  return definition;
}

std::string encode_block(const Block& block) {
  std::string record;
  record.reserve(16 + block.messages.size() + block.left * (sizeof(Progress) + 4));
  ByteWriter writer(record);
  writer.fixed(block.queue_id).fixed(block.messages.front().position);
  for (const Message& message : block.messages) {
    const bool present = message.state != Message::State::gone;
    writer.fixed<std::uint8_t>(present);
    if (present) writer.fixed<Progress>(message).text(message.group->name);
  }
  return record;
}

StoredBlock decode_block(std::string_view record) {
  ByteReader reader(record);
  StoredBlock block{.queue_id = reader.fixed<QueueId>(), .first = reader.fixed<Position>()};
  while (!reader.done()) {
    const bool present = reader.fixed<std::uint8_t>() != 0;
    block.messages.push_back(present ? Queue::Stored{reader.fixed<Progress>(), reader.text()} : Queue::Stored{});
  }
  return block;
}

std::string encode_dedup(const StoredDedup& dedup) {
  std::string record;
  ByteWriter writer(record);
  writer.fixed(dedup.queue_id);
  for (const DedupWindow::Entry& entry : dedup.entries) writer.fixed(entry);
  return record;
}

StoredDedup decode_dedup(std::string_view record) {
  ByteReader reader(record);
  StoredDedup dedup{.queue_id = reader.fixed<QueueId>()};
  while (!reader.done()) dedup.entries.push_back(reader.fixed<DedupWindow::Entry>());
  return dedup;
}

}  // namespace millrace::broker
