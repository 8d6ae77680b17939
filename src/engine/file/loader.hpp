#pragma once

#include <functional>

#include "base/environment.hpp"
#include "engine/file/definition.hpp"

namespace millrace::engine {

/// What a trigger tells the steps of its pipeline, so that `check` can refuse what could never work.
struct TriggerFacts {
  enum class Group { never, sometimes, always };

  /// Whether its messages come with a group id.
  Group group = Group::never;
  /// They come from a queue, so there is a receipt handle.
  bool from_queue = false;
  bool batches = false;
  /// Somebody waits for a reply.
  bool answers = false;
};

/// The state of reading one file, as a node's `check` sees it.
class Loader {
 public:
  static constexpr std::size_t max_steps = 50'000;
  static constexpr std::size_t max_step_depth = 32;

  /// The pipeline that is being read.
  struct PipelineState {
    std::string name;
    /// Nothing if the trigger is faulty, or the steps are an operation that no pipeline uses.
    std::optional<TriggerFacts> trigger;
    std::vector<QueueUse> queue_uses;
    std::vector<BucketUse> bucket_uses;
    /// All that the pipeline depends on outside its own YAML.
    std::string fingerprint;
    std::map<std::string, Position> steps_by_id;
    std::vector<std::string> operations_entered;
    bool in_error_handler = false;
    int top_level_steps = 0;
    /// Before a step's number: `defaults.` in the pipeline's own `on_error`.
    std::string number_prefix;
  };

  /// Makes `step` the one that is being read, and numbers it.
  class StepScope {
   public:
    StepScope(Loader& loader, StepDefinition& step);
    StepScope(const StepScope&) = delete;
    StepScope& operator=(const StepScope&) = delete;
    ~StepScope() { loader_.open_steps_.pop_back(); }

   private:
    Loader& loader_;
  };

  Loader(const NodeTypes& node_types, Environment environment, Definition& definition, Problems& found)
      : types(node_types), file(definition), problems(found), environment_(std::move(environment)) {}

  /// Runs `action`, and reports an Error that it throws at `at`.
  void report_at(Position at, const std::function<void()>& action);
  std::string expand(std::string_view text) const;
  /// Adds expressions to the step that is being read, and gives the index of the first among its Arguments.
  std::size_t add_arguments(const std::vector<std::string>& expressions);
  /// Whether the step that is being read is inside a step of this type, with no `on_error` between the two.
  bool is_inside(std::string_view type) const;
  /// Reads a file that this one names. A change to it counts as a change to the pipeline.
  std::string include(const std::string& path);

  /// Checks a node's `queue` and `connection`, and notes what it does there. Gives the queue's place, if it is known.
  std::optional<Placement> use_queue(QueueUse use, const Check& check);
  /// Reserves something that only one pipeline can have, such as a route. Gives the other that has it, if any.
  std::optional<std::string> claim(const std::string& resource);

  const NodeTypes& types;
  Definition& file;
  Problems& problems;
  PipelineState pipeline;
  /// The file's `operations`, and the names of those that were read for some step.
  const Yaml* operations = nullptr;
  std::set<std::string> operations_used;

 private:
  struct OpenStep {
    StepDefinition* definition;
    int children = 0;
  };

  Environment environment_;
  std::vector<OpenStep> open_steps_;
  std::size_t steps_read_ = 0;
  std::map<std::string, std::string> claims_;
};

}  // namespace millrace::engine
