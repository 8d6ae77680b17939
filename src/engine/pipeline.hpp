#pragma once

#include <deque>

#include "base/signal.hpp"
#include "codec/codec.hpp"
#include "delivery/congestion.hpp"
#include "engine/queue_directory.hpp"
#include "engine/stats.hpp"
#include "engine/steps.hpp"
#include "engine/trigger.hpp"

namespace millrace::engine {

/// A trigger and its steps, running. It is also all that a node knows of the engine.
class Pipeline {
 public:
  /// `definition` is one of `file`'s.
  Pipeline(Host& host, QueueDirectory& queues, std::shared_ptr<const Definition> file,
           const PipelineDefinition& definition);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  const std::string& name() const { return definition_.name; }
  const PipelineDefinition& definition() const { return definition_; }
  const Definition& file() const { return *file_; }
  Host& host() { return host_; }
  Loop& loop() { return host_.loop; }
  QueueDirectory& queues() { return queues_; }

  /// Made on first use, so that a trial run can do without it.
  Trigger& trigger();
  void set_paused(bool paused);
  bool paused() const { return paused_; }
  Task<> drain(Time deadline);
  /// Ends when a drain has begun, for a step that would otherwise wait long for nothing.
  Task<> until_draining();

  // For triggers. None of these throws.
  Task<Ending> run(Source& source, Message message);
  /// Each record gets the attributes.
  Task<Ending> run_records(Source& source, std::vector<Value> records, const sqs::MessageAttributes& attributes);
  /// Decodes `text`, a string, and runs its records.
  Task<Ending> run_encoded(Source& source, Value text, const codec::Format& format,
                           const sqs::MessageAttributes& attributes);
  /// For a trigger that calls `run_items` itself, and then `delete_received` once all of a source has succeeded.
  Steps& steps() { return steps_; }
  Task<> delete_received(Source& source);
  /// Counts how a message ended, and logs it if it failed. Once for each that the trigger took.
  void report(std::string_view message_id, const Ending& ending);

  /// Of the runs that wait for a script thread, or for a place at a step.
  delivery::Congestion& congestion() { return congestion_; }
  const PipelineStats& stats() const { return stats_; }
  /// In the order of the file, nested steps too.
  const std::deque<StepStats>& step_stats() const { return step_stats_; }

  // For Steps.
  StepStats& add_stats(const StepDefinition& step) { return step_stats_.emplace_back(StepStats{.step = &step}); }
  /// Step::fifo_queue of each step that has one, in the order of the file.
  std::vector<std::string>& fifo_sends() { return fifo_sends_; }
  Steps& default_error_steps() { return default_error_steps_; }
  void note_handled(const Source& source, const Failure& failure, OnError::Action action) const;

 private:
  Host& host_;
  QueueDirectory& queues_;
  std::shared_ptr<const Definition> file_;
  const PipelineDefinition& definition_;
  PipelineStats stats_;
  std::deque<StepStats> step_stats_;
  std::vector<std::string> fifo_sends_;
  delivery::Congestion congestion_;
  bool paused_ = false;
  bool draining_ = false;
  Signal drain_begun_;
  Steps steps_;
  Steps default_error_steps_;
  /// Last, so that its runs are cancelled before the steps go.
  std::unique_ptr<Trigger> trigger_;
};

}  // namespace millrace::engine
