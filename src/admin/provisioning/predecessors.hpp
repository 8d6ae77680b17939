#pragma once

#include <set>

#include "admin/provisioning/clients.hpp"
#include "base/loop.hpp"

namespace millrace::admin {

/// Finds the queue that a missing one was until its `name` or `fifo` changed. SQS can change neither, and creating
/// the new queue without a word would strand the old one's messages and senders.
class Predecessors {
 public:
  /// `in_file` are on the connection of `api`. None of them counts as left behind.
  Predecessors(Loop& loop, sqs::Api& api, const std::vector<engine::Placement>& in_file);

  /// Its name, if there is one.
  Task<std::optional<std::string>> of(const engine::QueueDefinition& queue);
  /// Why a change of name may have gone unseen. Empty if none can have.
  const std::string& blind_spot() const { return blind_spot_; }

 private:
  Task<> read_keys();
  Task<> read_keys_of(std::vector<std::string>& urls);

  Loop& loop_;
  sqs::Api& api_;
  std::set<std::string> in_file_;
  bool has_read_keys_ = false;
  std::map<std::string, std::string> names_by_key_;
  std::string blind_spot_;
};

}  // namespace millrace::admin
