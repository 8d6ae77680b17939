#pragma once

#include <cstdint>
#include <optional>

#include "base/error.hpp"
#include "sqs/message.hpp"

namespace millrace::delivery {

/// A set of a pipeline's steps: bit `index % 64` for each.
using StepSet = std::uint64_t;
inline constexpr StepSet every_step = ~StepSet{0};

/// A message in the hands of a pipeline. Its lease is renewed for as long as that lasts.
struct Delivery {
  /// After an outage it is handled again, so a handler that moves the body or the attributes out puts them back if it
  /// fails. The rest it only reads.
  sqs::ReceivedMessage message;
  /// Set by the handler: the message then stays on its queue.
  std::optional<Error> failure;
  /// A handler may set these, so that a run that never reached a failing step is not taken to show that it works.
  StepSet steps_passed = every_step;
  StepSet step_failed = every_step;
};

}  // namespace millrace::delivery
