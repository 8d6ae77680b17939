#pragma once

#include <cstdint>

#include "base/histogram.hpp"

namespace millrace::engine {

struct StepDefinition;

/// Each counts attempts.
struct StepStats {
  const StepDefinition* step = nullptr;
  std::uint64_t succeeded = 0;
  std::uint64_t dropped = 0;
  std::uint64_t failed = 0;
  /// Scripts that run together share their time equally.
  Histogram latency;
};

/// Each counts what the trigger fired on, however many records that held.
struct PipelineStats {
  std::uint64_t succeeded = 0;
  std::uint64_t dropped = 0;
  std::uint64_t failed = 0;
};

}  // namespace millrace::engine
