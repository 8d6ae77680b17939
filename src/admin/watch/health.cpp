#include "admin/watch/health.hpp"

#include <fmt/core.h>

#include "delivery/consumer.hpp"
#include "engine/deployment.hpp"
#include "nodes/streams/stream_trigger.hpp"

namespace millrace::admin {

PipelineHealth health_of(engine::Pipeline& pipeline) {
  using delivery::ConsumerState;
  PipelineHealth health{.trouble = pipeline.trigger().trouble()};
  if (const delivery::Consumer* consumer = pipeline.trigger().consumer()) {
    health.consumer = consumer->stats();
    health.state = health.consumer->state;
    health.ready = health.consumer->ready || health.state == ConsumerState::paused;
  } else if (pipeline.paused()) {
    health.state = ConsumerState::paused;
  } else if (const auto* stream = dynamic_cast<const nodes::StreamTrigger*>(&pipeline.trigger())) {
    health.ready = stream->is_connected();
    if (health.trouble) {
      health.state = health.ready && health.trouble->is_outage() ? ConsumerState::outage : ConsumerState::failing;
    } else if (!health.ready) {
      health.state = ConsumerState::starting;
    }
  }
  return health;
}

Readiness readiness_of(const Subject& subject) {
  using Phase = engine::Deployment::Phase;
  if (subject.deployment == nullptr) return {true, "ready\n"};
  if (subject.deployment->phase() == Phase::starting) return {false, "not ready: starting\n"};
  if (subject.deployment->phase() == Phase::stopping) return {false, "not ready: stopping\n"};

  // A reload must not take the process out of a load balancer.
  const bool has_reloaded = subject.deployment->reloads().succeeded > 0;
  Readiness readiness;
  for (const std::shared_ptr<engine::Pipeline>& pipeline : subject.deployment->runtime().pipelines()) {
    const PipelineHealth health = health_of(*pipeline);
    const bool is_changing = health.state >= delivery::ConsumerState::draining ||
                             (has_reloaded && health.state == delivery::ConsumerState::starting);
    readiness.ready = readiness.ready && (health.ready || is_changing);
    std::string_view cause = health.trouble ? name_of(health.trouble->type) : "";
    if (health.state == delivery::ConsumerState::polling && !health.ready) cause = "a poll is overdue";
    readiness.report += fmt::format("{}: {}{}\n", pipeline->name(), name_of(health.state),
                                    cause.empty() ? "" : fmt::format(" ({})", cause));
  }
  readiness.report.insert(0, readiness.ready ? "ready\n" : "not ready\n");
  return readiness;
}

}  // namespace millrace::admin
