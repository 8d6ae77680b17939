#pragma once

#include "broker/definition.hpp"
#include "broker/queue/dedup_window.hpp"
#include "broker/queue/queue.hpp"

namespace millrace::broker {

// The records of docs/store-format.md. A change here is a change of format.

std::string encode_definition(const Definition& definition);
Definition decode_definition(std::string_view record);

struct StoredBlock {
  QueueId queue_id;
  Position first;
  /// These view the record.
  std::vector<Queue::Stored> messages;
};

std::string encode_block(const Block& block);
StoredBlock decode_block(std::string_view record);

struct StoredDedup {
  QueueId queue_id;
  std::vector<DedupWindow::Entry> entries;
};

std::string encode_dedup(const StoredDedup& dedup);
StoredDedup decode_dedup(std::string_view record);

}  // namespace millrace::broker
