#pragma once

#include "broker/move_tasks.hpp"
#include "broker/registry.hpp"

namespace millrace::broker {

/// What the files in actions/, which hold the Broker's members, share.
struct Broker::Parts {
  Parts(Loop& loop, BrokerOptions options) : queues(loop, std::move(options)) {}

  Registry queues;
  /// Kept only when strict.
  std::map<std::string, Time, std::less<>> deleted_at;
  bool polls_ended = false;
  FailureLookup failure_of;
  MoveTasks move_tasks{queues};
};

}  // namespace millrace::broker
