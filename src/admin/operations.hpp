#pragma once

#include "admin/server/server.hpp"

namespace millrace::admin {

struct OperationsOptions {
  /// With none, nothing listens.
  std::optional<ServerOptions> server;
  bool read_only = false;
  /// With none, nothing is kept on disk.
  std::optional<std::filesystem::path> data_folder;
  /// Zero for no summary lines.
  Duration summary_interval{};
};

/// All that a running process offers its operator: the failure record, summary lines, and the console's server.
class Operations {
 public:
  Operations(net::IoLoop& loop, Subject subject, const OperationsOptions& options);
  Operations(const Operations&) = delete;
  Operations& operator=(const Operations&) = delete;
  ~Operations();

  /// Lets whoever peeks at the broker's queues, from a terminal too, see why a message failed.
  void explain_failures_to(broker::Broker& broker);
  /// Logs the link to the console.
  void announce() const;
  /// Lets the calls that have begun send their replies.
  Task<> drain();

 private:
  Subject subject_;
  FailureRecord failures_;
  QueueCensus census_;
  std::optional<Server> server_;
  TaskGroup summaries_;
};

}  // namespace millrace::admin
