#include "admin/rehearsal/recording.hpp"

#include <algorithm>
#include <list>

#include "admin/rehearsal/samples.hpp"
#include "admin/rehearsal/tapped_sqs.hpp"
#include "admin/rehearsal/test_probe.hpp"
#include "base/log.hpp"
#include "base/task_group.hpp"
#include "delivery/consumer.hpp"
#include "engine/provisioning.hpp"

namespace millrace::admin {
namespace {

/// With no dead-letter queue, a message that keeps failing would come back until it expires.
constexpr int deliveries_before_giving_up = 10;
/// With no `run_for`.
constexpr Duration longest_test = 24h;

class TestRun {
 public:
  TestRun(const std::shared_ptr<const engine::Definition>& file, const engine::TestDefinition& test,
          Recording& recording)
      : file_(file), test_(test), recording_(recording), probe_(test, recording) {
    world_.network = &tap_;
    world_.host().probe = &probe_;
  }

  void run() {
    set_up_queues();
    for (const engine::PipelineDefinition& definition : file_->pipelines) add_if_wanted(definition);
    const Entrance entrance = entrance_of(tested_->definition());
    if (entrance == Entrance::queue) {
      for (const engine::Sample& sample : test_.input)
        input_ids_.push_back(enqueue(world_, polled_queue(*tested_), sample));
    }
    for (engine::Pipeline& pipeline : pipelines_) {
      if (entrance_of(pipeline.definition()) != Entrance::record) pipeline.trigger().start();
    }
    if (entrance == Entrance::request || entrance == Entrance::record) feeding_.spawn(feed_one_by_one(entrance));
    let_time_pass();
    gather_inputs(entrance);
    gather_queues();
    recording_.printed = std::move(world_.printed);
  }

 private:
  std::string queue_name(const std::string& given) const { return file_->place(given, "").name; }

  /// A queue that a message chooses exists if the test names it.
  void set_up_queues() {
    block_on(world_.loop, engine::provision_embedded(*file_, world_.host().embedded_broker));
    for (const auto& [queue, messages] : test_.expect.sent) ensure_queue(world_, queue_name(queue));
    for (const auto& [queue, messages] : test_.expect.left) ensure_queue(world_, queue_name(queue));
    for (const auto& [queue, samples] : test_.waiting) {
      ensure_queue(world_, queue_name(queue));
      for (const engine::Sample& sample : samples) enqueue(world_, queue_name(queue), sample);
    }
  }

  void add_if_wanted(const engine::PipelineDefinition& definition) {
    const bool is_tested = definition.name == test_.pipeline;
    if (!is_tested && !std::ranges::contains(test_.also_run, definition.name)) return;
    engine::Pipeline& pipeline = pipelines_.emplace_back(world_.host(), queues_, file_, definition);
    if (is_tested) tested_ = &pipeline;
  }

  Task<> feed_one_by_one(Entrance entrance) {
    for (const engine::Sample& sample : test_.input) {
      const std::size_t runs_before = probe_.last_runs().size();
      Task<> feeding = entrance == Entrance::request ? post(sample) : hand_to_steps(sample);
      const Result<void> fed = co_await attempt(std::move(feeding));
      if (!fed.ok()) recording_.fault = "an input cannot be used: " + fed.error().message;
      const auto runs = std::span(probe_.last_runs()).subspan(runs_before);
      const auto own = std::ranges::find(runs, test_.pipeline, &TestProbe::LastRun::pipeline);
      input_ids_.push_back(own == runs.end() ? "" : own->message_id);
    }
  }

  Task<> post(const engine::Sample& sample) {
    replies_.push_back(co_await post_sample(world_, tested_->trigger(), sample));
  }

  Task<> hand_to_steps(const engine::Sample& sample) {
    SampleSource source(world_.loop, sample.meta, sample.group_id);
    const engine::Ending ending = co_await tested_->run(source, record_of(sample));
    tested_->report(source.id(), ending);
  }

  void let_time_pass() {
    const Time start = world_.loop.now();
    bool time_is_up = false;
    Timer end(world_.loop, [&] { time_is_up = true; });
    // One tick more, so that what is due at the very end has happened.
    end.start(test_.run_for.value_or(longest_test) + 1ns);
    world_.loop.run_until([&] { return probe_.wants_to_stop() || time_is_up || (!test_.run_for && has_settled()); });
    recording_.took = world_.loop.now() - start;
    if (time_is_up && !test_.run_for) {
      recording_.fault = fmt::format("it was still busy after {} on the virtual clock; say when it ends with `run_for`",
                                     format_duration(longest_test));
    }
  }

  bool has_settled() {
    bool settled = feeding_.size() == 0;
    for (engine::Pipeline& pipeline : pipelines_) {
      const Entrance entrance = entrance_of(pipeline.definition());
      if (entrance == Entrance::clock) {
        const engine::PipelineStats& runs = pipeline.stats();
        pipeline.set_paused(runs.succeeded + runs.dropped + runs.failed > 0);
        settled = settled && pipeline.paused();
      } else if (entrance == Entrance::queue) {
        settled = settled && pipeline.trigger().consumer()->stats().held == 0 && is_done_with(polled_queue(pipeline));
      }
    }
    return settled;
  }

  bool is_done_with(const std::string& name) {
    const std::vector<broker::QueueSummary> all = world_.broker.summaries();
    const broker::QueueSummary& queue = *std::ranges::find(all, name, &broker::QueueSummary::name);
    return queue.depth.total() == 0 || (queue.dead_letter_queue.empty() && queue.depth.delayed == 0 &&
                                        tap_.most_deliveries[name] >= deliveries_before_giving_up);
  }

  void gather_inputs(Entrance entrance) {
    std::map<std::string, engine::Ending> endings;
    for (const TestProbe::LastRun& run : probe_.last_runs()) {
      const bool is_tested = run.pipeline == test_.pipeline;
      if (is_tested) endings[run.message_id] = run.ending;
      if (is_tested && entrance == Entrance::clock) input_ids_.push_back(run.message_id);
      if (run.ending.failure && (!is_tested || !std::ranges::contains(input_ids_, run.message_id))) {
        recording_.other_failures.push_back({run.pipeline, *run.ending.failure});
      }
    }
    input_ids_.resize(std::max({input_ids_.size(), test_.input.size(), std::size_t{1}}));
    replies_.resize(input_ids_.size(), {.status = 0});
    for (std::size_t index = 0; index < input_ids_.size(); ++index) {
      Recording::Input& input = recording_.inputs.emplace_back(Recording::Input{.reply = std::move(replies_[index])});
      if (const auto found = endings.find(input_ids_[index]); found != endings.end()) input.ending = found->second;
      input.deliveries = entrance == Entrance::queue ? tap_.deliveries[polled_queue(*tested_)][input_ids_[index]]
                                                     : int{input.ending.has_value()};
    }
  }

  void gather_queues() {
    for (const auto& [queue, expected] : test_.expect.sent) recording_.sent[queue] = tap_.sent[queue_name(queue)];
    for (const auto& [queue, expected] : test_.expect.left) {
      std::vector<sqs::OutgoingMessage>& left = recording_.left[queue];
      for (sqs::ReceivedMessage& message : world_.messages_on(queue_name(queue))) {
        left.push_back({.body = std::move(message.body),
                        .attributes = std::move(message.attributes),
                        .group_id = message.system.group_id,
                        .dedup_id = message.system.dedup_id});
      }
    }
  }

  std::shared_ptr<const engine::Definition> file_;
  const engine::TestDefinition& test_;
  Recording& recording_;
  TestProbe probe_;
  VirtualHost world_;
  TappedSqs tap_{world_.broker};
  engine::QueueDirectory queues_{world_.host()};
  std::list<engine::Pipeline> pipelines_;
  engine::Pipeline* tested_ = nullptr;
  /// Empty for an input that had no run.
  std::vector<std::string> input_ids_;
  std::vector<net::HttpResponse> replies_;
  TaskGroup feeding_{world_.loop};
};

}  // namespace

Recording record_test(const std::shared_ptr<const engine::Definition>& file, const engine::TestDefinition& test) {
  Recording recording;
  const log::Capture capture([&](log::Level /*level*/, std::string_view line) { recording.log.emplace_back(line); });
  try {
    TestRun(file, test, recording).run();
  } catch (const Error& error) {
    recording.fault = "it cannot be set up: " + error.message;
  }
  return recording;
}

}  // namespace millrace::admin
