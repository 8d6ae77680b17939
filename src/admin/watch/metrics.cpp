#include "admin/watch/metrics.hpp"

#include <ctime>
#include <fstream>

#include <unistd.h>

#include "admin/watch/call_meter.hpp"
#include "admin/watch/exposition.hpp"
#include "admin/watch/health.hpp"
#include "broker/broker.hpp"
#include "engine/deployment.hpp"

namespace millrace::admin {
namespace {

void expose_process(Exposition& out) {
  out.add("millrace_build_info", "The version, as a label.", {{"version", MILLRACE_VERSION}}, 1);
  out.add("process_cpu_seconds_total", "User and system CPU time.", {},
          static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  long mapped = 0;
  long resident = 0;
  if (std::ifstream("/proc/self/statm") >> mapped >> resident) {
    out.add("process_resident_memory_bytes", "Resident memory.", {}, resident * sysconf(_SC_PAGESIZE));
  }
}

template <class Stats>
void expose_outcomes(Exposition& out, std::string_view name, std::string_view help, const Exposition::Labels& labels,
                     const Stats& stats) {
  out.add_each(name, help, labels, "outcome",
               {{"succeeded", stats.succeeded}, {"dropped", stats.dropped}, {"failed", stats.failed}});
}

void expose_consumer(Exposition& out, const Exposition::Labels& labels, const delivery::ConsumerStats& stats) {
  out.add("millrace_received_messages_total", "Messages received from the trigger's queue.", labels, stats.received);
  out.add("millrace_handed_back_messages_total", "Messages given back to the queue without a run.", labels,
          stats.handed_back);
  out.add("millrace_failed_deletes_total", "Messages that succeeded and will come again.", labels,
          stats.failed_deletes);
  out.add("millrace_outages_total", "Times that polling stopped because a service was down.", labels, stats.outages);
  out.add("millrace_held_messages", "Messages that run, wait to, or wait for their delete.", labels, stats.held);
  out.add("millrace_held_bytes", "The size of the held messages.", labels, stats.held_bytes);
  out.add("millrace_runs_in_progress", "Runs that have started and not ended.", labels, stats.running);
  out.add("millrace_concurrency_limit", "How many runs may be in progress now.", labels, stats.concurrency);
  out.add("millrace_polls_in_flight", "Receive calls that are open.", labels, stats.polls_in_flight);
  out.add("millrace_message_age_seconds", "From a message's send to its receive.", labels, stats.message_age);
}

void expose_pipeline(Exposition& out, engine::Pipeline& pipeline) {
  const Exposition::Labels labels{{"pipeline", pipeline.name()}};
  expose_outcomes(out, "millrace_messages_total", "Runs of what the trigger took, by how they ended.", labels,
                  pipeline.stats());
  const PipelineHealth health = health_of(pipeline);
  out.add("millrace_pipeline_ready", "1 while the pipeline's source answers.", labels, health.ready);
  for (int number = 0; number <= static_cast<int>(delivery::ConsumerState::stopped); ++number) {
    const auto state = static_cast<delivery::ConsumerState>(number);
    out.add_each("millrace_pipeline_state", "1 for the state that the pipeline is in.", labels, "state",
                 {{name_of(state), state == health.state ? 1 : 0}});
  }
  if (health.consumer) expose_consumer(out, labels, *health.consumer);

  for (const engine::StepStats& stats : pipeline.step_stats()) {
    const Exposition::Labels step{labels.front(), {"step", stats.step->label}, {"number", stats.step->number}};
    expose_outcomes(out, "millrace_step_attempts_total", "Attempts of a step, by how they ended.", step, stats);
    out.add("millrace_step_duration_seconds", "How long an attempt of a step took.", step, stats.latency);
  }
}

void expose_deployment(Exposition& out, engine::Deployment& deployment, const FailureRecord& failures) {
  for (const std::shared_ptr<engine::Pipeline>& pipeline : deployment.runtime().pipelines()) {
    expose_pipeline(out, *pipeline);
  }
  for (const auto& [cause, count] : failures.counts()) {
    out.add("millrace_failures_total", "Failed runs, by the step and the type of the error.",
            {{"pipeline", cause[0]}, {"step", cause[1]}, {"type", cause[2]}}, count);
  }
  const engine::Deployment::Reloads& reloads = deployment.reloads();
  out.add_each("millrace_reloads_total", "Reloads of the file.", {}, "outcome",
               {{"succeeded", reloads.succeeded}, {"failed", reloads.failed}});
  out.add("millrace_last_reload_failed", "1 while what runs is older than the file.", {}, reloads.last_failed);
}

void expose_calls(Exposition& out, const CallMeter& meter, const engine::PipelineStats& messages) {
  for (const auto& [connection, usage] : meter.usage()) {
    const Exposition::Labels labels{{"connection", connection}};
    for (const auto& [action, calls] : usage.calls) {
      out.add_each("millrace_sqs_calls_total", "Calls to SQS, retries included.", labels, "action", {{action, calls}});
    }
    out.add("millrace_sqs_billed_requests_total", "The same calls as AWS bills them: a request for each 64 KB.", labels,
            usage.billed_units);
    out.add("millrace_sqs_retries_total", "Calls that repeated one that had failed.", labels, usage.retries);
    out.add("millrace_sqs_corrupt_messages_total", "Messages received with a wrong digest.", labels,
            usage.corrupt_messages);
  }
  const std::uint64_t ended = messages.succeeded + messages.dropped + messages.failed;
  if (const std::optional<double> cost = per_million_messages(meter.billed_requests(), ended)) {
    out.add("millrace_sqs_billed_requests_per_million_messages", "Since the start, over all pipelines.", {}, *cost);
  }
}

void expose_queues(Exposition& out, const std::vector<QueueCount>& queues) {
  std::set<std::pair<std::string_view, std::string_view>> for_dead_letters;
  for (const QueueCount& queue : queues) for_dead_letters.emplace(queue.connection, queue.summary.dead_letter_queue);

  for (const auto& [connection, summary, error] : queues) {
    const Exposition::Labels labels{{"connection", connection.empty() ? std::string(embedded_connection) : connection},
                                    {"queue", summary.name}};
    if (!connection.empty()) out.add("millrace_queue_up", "1 if the queue told its depth.", labels, !error);
    if (error) continue;
    const broker::Depth& depth = summary.depth;
    out.add_each("millrace_queue_messages", "Messages in a queue.", labels, "state",
                 {{"visible", depth.visible}, {"in_flight", depth.in_flight}, {"delayed", depth.delayed}});
    if (for_dead_letters.contains({connection, summary.name})) {
      out.add("millrace_dead_letters", "Messages in a queue that is another's dead-letter queue.", labels,
              depth.total());
    }
    if (!connection.empty()) continue;
    out.add("millrace_queue_oldest_message_age_seconds", "Since the send of a queue's oldest message.", labels,
            to_seconds(summary.oldest_age.value_or(0s)));
    const broker::QueueStats& stats = summary.stats;
    out.add_each("millrace_queue_events_total", "What has happened to a queue's messages.", labels, "event",
                 {{"sent", stats.sent},
                  {"received", stats.received},
                  {"deleted", stats.deleted},
                  {"dead_lettered", stats.dead_lettered},
                  {"expired", stats.expired}});
  }
}

void expose_store(Exposition& out, const broker::StoreStats& stats) {
  out.add("millrace_store_commit_duration_seconds", "How long a synced commit took.", {}, stats.commit_time);
  out.add("millrace_store_failed_commits_total", "Commits that failed.", {}, stats.failed_commits);
  out.add("millrace_store_written_bytes_total", "What the commits held.", {}, stats.bytes_written);
  out.add("millrace_store_full", "1 while sends are refused for want of room.", {}, stats.full);
}

}  // namespace

std::string metrics_text(const Subject& subject, const FailureRecord& failures, const std::vector<QueueCount>& queues) {
  Exposition out;
  expose_process(out);
  if (subject.deployment != nullptr) {
    expose_deployment(out, *subject.deployment, failures);
    expose_calls(out, *subject.meter, subject.deployment->runtime().totals());
  }
  expose_queues(out, queues);
  if (const broker::Broker* embedded = subject.broker()) expose_store(out, embedded->store_stats());
  return out.text();
}

}  // namespace millrace::admin
