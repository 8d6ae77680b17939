#pragma once

#include "simulation/taps.hpp"

namespace millrace::simulation {

struct Verdict {
  Breaches breaches;
  /// The file, the events and the log, with their times.
  std::string story;
};

/// Runs replicas of the real engine against the real broker, on a virtual clock. The seed decides everything.
Verdict simulate(std::uint64_t seed, Plant plant = Plant::none);

}  // namespace millrace::simulation
