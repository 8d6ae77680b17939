#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "sqs/message.hpp"

namespace millrace::sqs {

/// Queue attributes and tags.
using StringMap = std::map<std::string, std::string, std::less<>>;

struct ReceiveRequest {
  std::string queue_url;
  std::optional<int> max_messages;
  std::optional<int> visibility_timeout_seconds;
  std::optional<int> wait_seconds;
  std::vector<std::string> attribute_names;
  std::vector<std::string> system_attribute_names;
  std::optional<std::string> attempt_id;
};

struct VisibilityChange {
  std::string receipt_handle;
  int timeout_seconds = 0;
};

/// Why one entry of a batch failed, inside a reply that succeeded.
struct EntryFailure {
  /// If not, the same entry may succeed when sent again.
  bool sender_fault = true;
  Error error;
};

/// What became of each entry, in the order of the request. Entry ids belong to the wire alone.
using EntryOutcomes = std::vector<std::optional<EntryFailure>>;

struct SendOutcome {
  SendReceipt receipt;
  std::optional<EntryFailure> failure;
};

struct CreateQueueRequest {
  std::string name;
  StringMap attributes;
  StringMap tags;
};

struct ListQueuesRequest {
  std::string prefix;
  std::optional<int> max_results;
  std::optional<std::string> next_token;
};

struct QueuePage {
  std::vector<std::string> queue_urls;
  std::optional<std::string> next_token;
};

}  // namespace millrace::sqs
