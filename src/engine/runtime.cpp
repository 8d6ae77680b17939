#include "engine/runtime.hpp"

#include <algorithm>

#include "base/task_group.hpp"
#include "engine/provisioning.hpp"

namespace millrace::engine {
namespace {

PipelineStats with_stats_of(const std::vector<std::shared_ptr<Pipeline>>& pipelines, PipelineStats sum) {
  for (const std::shared_ptr<Pipeline>& pipeline : pipelines) {
    sum.succeeded += pipeline->stats().succeeded;
    sum.dropped += pipeline->stats().dropped;
    sum.failed += pipeline->stats().failed;
  }
  return sum;
}

}  // namespace

PipelineStats Runtime::totals() const {
  return with_stats_of(pipelines_, retired_);
}

Pipeline* Runtime::find(std::string_view name) const {
  const auto found = std::ranges::find(pipelines_, name, &Pipeline::name);
  return found == pipelines_.end() ? nullptr : found->get();
}

Task<Runtime::Changes> Runtime::apply(std::shared_ptr<const Definition> file, Duration grace) {
  std::vector<std::shared_ptr<Pipeline>> next;
  std::vector<std::shared_ptr<Pipeline>> starting;
  std::vector<std::shared_ptr<Pipeline>> leaving = pipelines_;
  for (const PipelineDefinition& definition : file->pipelines) {
    const auto same = std::ranges::find_if(leaving, [&](const std::shared_ptr<Pipeline>& running) {
      return running->definition().fingerprint == definition.fingerprint;
    });
    if (same != leaving.end()) {
      next.push_back(*same);
      leaving.erase(same);
    } else {
      next.push_back(starting.emplace_back(std::make_shared<Pipeline>(host_, queues_, file, definition)));
      next.back()->trigger();
    }
  }
  co_await provision_embedded(*file, host_.embedded_broker);

  co_await drain(leaving, grace);
  Changes changes;
  for (const std::shared_ptr<Pipeline>& pipeline : leaving) changes.stopped.push_back(pipeline->name());
  for (const std::shared_ptr<Pipeline>& pipeline : starting) {
    if (const Pipeline* predecessor = find(pipeline->name())) pipeline->set_paused(predecessor->paused());
  }
  file_ = std::move(file);
  pipelines_ = std::move(next);
  retired_ = with_stats_of(leaving, retired_);
  leaving.clear();
  queues_.forget_unused();
  for (const std::shared_ptr<Pipeline>& pipeline : starting) {
    pipeline->trigger().start();
    changes.started.push_back(pipeline->name());
  }
  co_return changes;
}

Task<> Runtime::drain(Duration grace) {
  return drain(pipelines_, grace);
}

Task<> Runtime::drain(const std::vector<std::shared_ptr<Pipeline>>& pipelines, Duration grace) {
  const Time deadline = host_.loop.now() + grace;
  TaskGroup draining(host_.loop);
  for (const std::shared_ptr<Pipeline>& pipeline : pipelines) draining.spawn(pipeline->drain(deadline));
  co_await draining.join();
}

}  // namespace millrace::engine
