#pragma once

#include <gtest/gtest.h>

#include "base/task.hpp"
#include "base/virtual_loop.hpp"
#include "script/runner.hpp"

namespace millrace::script {

inline Value json(std::string text) {
  return Value::from_json(std::move(text));
}

inline Operation filter(std::string condition) {
  return {Filter{std::move(condition)}};
}

inline Operation set(std::string path, std::string expression) {
  return {Set{{{std::move(path), std::move(expression)}}}};
}

inline Operation function(std::string source, Duration timeout = 30s) {
  return {Function{std::move(source)}, timeout};
}

inline Operation evaluate(std::string expression) {
  return {Evaluate{{std::move(expression)}}};
}

/// All tests share one runner, as the messages of a pipeline do.
inline Outcome outcome_of(const std::vector<Operation>& operations, Scope scope) {
  static VirtualLoop loop;
  static Runner runner(loop, Runner::Threads::none);
  return runner.run(Program(operations), std::move(scope)).await_resume();
}

inline Outcome outcome_of(const std::vector<Operation>& operations, std::string body = "{}") {
  return outcome_of(operations, Scope{.body = json(std::move(body))});
}

/// The new body, `unchanged`, or the failure's message.
inline std::string summary_of(const Outcome& outcome) {
  if (outcome.failure) return outcome.failure->message;
  return outcome.body ? outcome.body->json() : "unchanged";
}

inline std::string body_after(const std::vector<Operation>& operations, std::string body = "{}") {
  return summary_of(outcome_of(operations, std::move(body)));
}

inline std::string value_of(std::string expression, std::string body = "{}") {
  const Outcome outcome = outcome_of({evaluate(std::move(expression))}, std::move(body));
  if (outcome.failure) return outcome.failure->message;
  return outcome.values.at(0) ? outcome.values[0]->json() : "undefined";
}

inline testing::AssertionResult mentions(std::string_view text, std::string_view part) {
  if (text.contains(part)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << text.substr(0, 500) << "\" does not mention \"" << part << '"';
}

}  // namespace millrace::script
