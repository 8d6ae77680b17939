#include "admin/watch/summary.hpp"

#include "admin/watch/call_meter.hpp"
#include "admin/watch/health.hpp"
#include "base/log.hpp"
#include "broker/broker.hpp"
#include "engine/deployment.hpp"

namespace millrace::admin {
namespace {

/// Gives how much a count has grown since it was last given one.
class Growth {
 public:
  std::uint64_t to(std::uint64_t count) { return count - std::min(std::exchange(last_, count), count); }

 private:
  std::uint64_t last_ = 0;
};

class PipelinesSummary {
 public:
  std::string next(const Subject& subject, Duration interval) {
    engine::Runtime& runtime = subject.deployment->runtime();
    const engine::PipelineStats totals = runtime.totals();
    const std::uint64_t succeeded = succeeded_.to(totals.succeeded);
    const std::uint64_t dropped = dropped_.to(totals.dropped);
    const std::uint64_t failed = failed_.to(totals.failed);
    const std::uint64_t billed = billed_.to(subject.meter->billed_requests());
    const std::uint64_t messages = succeeded + dropped + failed;

    std::size_t held = 0;
    std::string unusual;
    for (const std::shared_ptr<engine::Pipeline>& pipeline : runtime.pipelines()) {
      const PipelineHealth health = health_of(*pipeline);
      held += health.consumer ? health.consumer->held : 0;
      if (health.trouble || pipeline->paused()) {
        unusual += fmt::format("; {}: {}", pipeline->name(), name_of(health.state));
      }
    }
    if (messages == 0 && held == 0 && unusual.empty()) return "";
    const std::optional<double> cost = per_million_messages(billed, messages);
    return fmt::format("{} succeeded, {} dropped, {} failed ({:.1f}/s); {} held; {} SQS requests{}{}", succeeded,
                       dropped, failed, static_cast<double>(messages) / to_seconds(interval), held, billed,
                       cost ? fmt::format(" ({:.0f} per million messages)", *cost) : "", unusual);
  }

 private:
  Growth succeeded_;
  Growth dropped_;
  Growth failed_;
  Growth billed_;
};

class BrokerSummary {
 public:
  std::string next(broker::Broker& embedded) {
    broker::QueueStats totals;
    std::size_t stored = 0;
    for (const broker::QueueSummary& queue : embedded.summaries()) {
      totals.sent += queue.stats.sent;
      totals.received += queue.stats.received;
      totals.deleted += queue.stats.deleted;
      totals.dead_lettered += queue.stats.dead_lettered;
      stored += queue.depth.total();
    }
    const std::array grown{sent_.to(totals.sent), received_.to(totals.received), deleted_.to(totals.deleted),
                           dead_lettered_.to(totals.dead_lettered)};
    if (grown == decltype(grown){}) return "";
    return fmt::format("{} sent, {} received, {} deleted, {} dead-lettered; {} stored", grown[0], grown[1], grown[2],
                       grown[3], stored);
  }

 private:
  Growth sent_;
  Growth received_;
  Growth deleted_;
  Growth dead_lettered_;
};

}  // namespace

Task<> log_summaries(const Subject& subject, Duration interval) {
  PipelinesSummary pipelines;
  BrokerSummary queues;
  for (;;) {
    co_await Sleep(subject.loop, interval);
    const std::string line =
        subject.deployment != nullptr ? pipelines.next(subject, interval) : queues.next(*subject.broker());
    if (!line.empty()) log::info("last {}: {}", format_duration(interval), line);
  }
}

}  // namespace millrace::admin
