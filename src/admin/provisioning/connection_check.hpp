#pragma once

#include "admin/provisioning/clients.hpp"

namespace millrace::admin {

struct QueueFinding {
  enum class Outcome { fine, warning, failed };

  Outcome outcome;
  std::string queue;
  /// One line: its URL, or what is wrong and the fix.
  std::string text;
};

struct ConnectionReport {
  /// One line: what answered, to which credentials, and how many queues it has.
  std::string summary;
  /// One for each of the file's queues on the connection.
  std::vector<QueueFinding> queues;
};

/// Lists the connection's queues, and looks at each that the file names. It changes nothing and receives nothing.
/// Throws if the connection cannot work at all; being denied what a pipeline can do without is no failure.
Task<ConnectionReport> check_connection(const engine::Definition& file, const engine::ConnectionDefinition& connection,
                                        Connect connect);

}  // namespace millrace::admin
