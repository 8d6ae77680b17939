#pragma once

#include <memory>
#include <vector>

#include "engine/pipeline.hpp"

namespace millrace::engine {

/// The running pipelines of one file.
class Runtime {
 public:
  struct Changes {
    /// By name. A pipeline that changed is in both.
    std::vector<std::string> stopped;
    std::vector<std::string> started;
  };

  explicit Runtime(Host& host) : host_(host), queues_(host) {}

  /// Makes `file` the one that runs: the first, or a reload. Pipelines that have not changed go on undisturbed; the
  /// others get `grace` to drain before their successors start. If it throws, the old pipelines are still running.
  /// One call at a time.
  Task<Changes> apply(std::shared_ptr<const Definition> file, Duration grace);
  Task<> drain(Duration grace);

  /// Null before the first `apply`.
  const std::shared_ptr<const Definition>& file() const { return file_; }
  const std::vector<std::shared_ptr<Pipeline>>& pipelines() const { return pipelines_; }
  Pipeline* find(std::string_view name) const;
  QueueDirectory& queues() { return queues_; }
  /// Of every pipeline since the start, those that a reload has stopped too.
  PipelineStats totals() const;

 private:
  Task<> drain(const std::vector<std::shared_ptr<Pipeline>>& pipelines, Duration grace);

  Host& host_;
  QueueDirectory queues_;
  std::shared_ptr<const Definition> file_;
  std::vector<std::shared_ptr<Pipeline>> pipelines_;
  PipelineStats retired_;
};

}  // namespace millrace::engine
