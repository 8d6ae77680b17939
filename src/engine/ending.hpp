#pragma once

#include <memory>
#include <string>

#include "base/error.hpp"
#include "base/value.hpp"

namespace millrace::engine {

struct Failure {
  /// `{message, type, solution, awsCode, status, step}`: a handler's `error`.
  Value as_value() const;

  Error error;
  /// The label of the step that failed; empty if none had started.
  std::string step;
};

/// How a step, or a list of them, ended.
struct Ending {
  enum class Kind {
    /// The next step follows.
    next,
    /// The run ends here, successfully.
    finished,
    /// The same, because a `filter` or an `on_error` threw the message away.
    dropped,
    failed,
  };

  static Ending next() { return {}; }
  static Ending finished() { return {Kind::finished}; }
  static Ending dropped() { return {Kind::dropped}; }
  static Ending failed(Error error, std::string step = {}) {
    return {Kind::failed, std::make_shared<const Failure>(Failure{std::move(error), std::move(step)})};
  }

  bool goes_on() const { return kind == Kind::next; }

  Kind kind = Kind::next;
  /// Only if it failed.
  std::shared_ptr<const Failure> failure;
};

}  // namespace millrace::engine
