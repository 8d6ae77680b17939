#pragma once

#include <optional>
#include <string>

#include "broker/policies.hpp"
#include "sqs/requests.hpp"

namespace millrace::broker {

// A queue's attributes are kept as the text that GetQueueAttributes returns. What is wrong is thrown, in AWS's words.

sqs::StringMap default_attributes(bool fifo);
/// Checks each attribute by itself, and spells it as it will read back. An empty value stands for removal.
sqs::StringMap normalise_attributes(const sqs::StringMap& given, bool fifo);
/// `current` after normalised `changes`, with what follows from them.
sqs::StringMap merge_attributes(sqs::StringMap current, const sqs::StringMap& changes);
/// Throws unless this kind of queue can have the attribute set.
void require_settable(std::string_view name, bool fifo);

/// Empty if there is none.
std::string_view value_of(const sqs::StringMap& map, std::string_view key);

/// The attributes that govern messages.
struct Settings {
  explicit Settings(const sqs::StringMap& attributes);

  bool fifo;
  bool content_dedup;
  bool dedup_by_group;
  Seconds visibility_timeout;
  Seconds delay;
  Seconds wait_time;
  Seconds retention;
  std::size_t max_message_bytes;
  std::optional<RedrivePolicy> redrive;
};

}  // namespace millrace::broker
