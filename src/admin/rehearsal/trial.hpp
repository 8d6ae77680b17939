#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/task.hpp"

namespace millrace::engine {
struct Definition;
struct Host;
}  // namespace millrace::engine

namespace millrace::admin {

struct TrialRequest {
  std::string pipeline;
  /// As the trigger would get it.
  std::string body;
  std::map<std::string, std::string> attributes;
  /// Steps with side effects really run.
  bool perform = false;
  /// JSON text by step number: what a step that is not performed gives.
  std::map<std::string, std::string> results;
};

/// Runs one sample through a pipeline of `draft`, and gives the console's `Trial` as JSON. It shares only the loop and
/// the script threads with running pipelines, never polls, and ends within a minute. A step's failure is in the
/// result; a wrong request throws an `invalid_request` Error.
Task<std::string> run_trial(const engine::Host& host, std::shared_ptr<const engine::Definition> draft,
                            TrialRequest request);

}  // namespace millrace::admin
