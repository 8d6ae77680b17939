#pragma once

#include "admin/subject.hpp"
#include "delivery/consumer_stats.hpp"

namespace millrace::engine {
class Pipeline;
}

namespace millrace::admin {

struct PipelineHealth {
  /// `polling` also stands for a trigger that listens or waits.
  delivery::ConsumerState state = delivery::ConsumerState::polling;
  std::optional<Error> trouble;
  /// Its source answers. A pause, or an outage further on, does not count against that.
  bool ready = true;
  /// Only if it polls a queue.
  std::optional<delivery::ConsumerStats> consumer;
};

PipelineHealth health_of(engine::Pipeline& pipeline);

struct Readiness {
  bool ready = true;
  /// A line for the whole, and one for each pipeline. Anybody may read it, so it names errors by their types alone.
  std::string report;
};

Readiness readiness_of(const Subject& subject);

}  // namespace millrace::admin
