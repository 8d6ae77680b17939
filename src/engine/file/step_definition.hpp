#pragma once

#include "engine/spec/node_type.hpp"

namespace millrace::engine {

/// What happens when a step has failed and has no retry left.
struct OnError {
  enum class Action { fail, go_on, drop, run_steps };

  Action action = Action::fail;
  StepList steps;
};

void shape(FieldType& type, const OnError& member);
void read(OnError& to, const Input& input);

/// The settings that a step shares with its pipeline's `defaults`.
struct StepPolicy {
  static constexpr Duration default_timeout = 30s;

  void describe(Fields& fields);

  std::optional<Duration> timeout;
  std::optional<int> retry_on_fail;
  std::optional<int> retry_on_timeout;
  std::optional<OnError> on_error;
};

/// What may stand beside a step's node.
struct StepSettings {
  void describe(Fields& fields);

  std::string id;
  std::string description;
  std::string into;
  StepPolicy policy;
};

struct StepDefinition : StepSettings {
  /// Runs other steps, so the pipeline's `defaults` apply to those and not to it.
  bool is_container() const { return type->kind == StepKind::branch || type->kind == StepKind::fan_out; }

  const StepType* type = nullptr;
  Position at;
  /// The node's settings as the file has them, for tests and trial runs to show. Null for a container.
  Yaml written;
  /// Its place in the pipeline: `2` is the second step, and `2.1` the first inside it.
  std::string number;
  /// For logs, metrics and `error.step`: the id, or else the node and the number, as in `http#2.1`.
  std::string label;
  /// The pipeline's `defaults` do not handle the failures of the steps in an `on_error`.
  bool handles_an_error = false;
  /// The expressions of its templates, which give its Arguments.
  std::vector<std::string> arguments;
  StepBehaviour behaviour;
};

}  // namespace millrace::engine
