#pragma once

#include <map>

#include "engine/ending.hpp"
#include "engine/file/definition.hpp"
#include "engine/file/test_definition.hpp"
#include "net/http.hpp"

namespace millrace::admin {

/// All that happened in one test.
struct Recording {
  /// One of the test's inputs, or one run of a schedule.
  struct Input {
    /// Of its last run. Nothing if it never had one.
    std::optional<engine::Ending> ending;
    int deliveries = 0;
    net::HttpResponse reply;
  };

  struct Failed {
    std::string pipeline;
    engine::Failure failure;
  };

  /// Why the test could not run to its end.
  std::optional<std::string> fault;
  std::vector<Input> inputs;
  /// Messages that were not inputs, and whose last run failed.
  std::vector<Failed> other_failures;
  std::optional<engine::Failure> last_failure;
  /// These two are by the names that the test gives the queues.
  std::map<std::string, std::vector<sqs::OutgoingMessage>> sent;
  std::map<std::string, std::vector<sqs::OutgoingMessage>> left;
  /// By step id: the settings of each attempt.
  std::map<std::string, std::vector<Value>> calls;
  std::vector<std::string> printed;
  /// At every level.
  std::vector<std::string> log;
  /// On the virtual clock.
  Duration took{};
};

/// Runs a test of `file`, which was loaded with `local`. It takes over the log meanwhile.
Recording record_test(const std::shared_ptr<const engine::Definition>& file, const engine::TestDefinition& test);

}  // namespace millrace::admin
