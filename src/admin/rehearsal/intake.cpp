#include "admin/rehearsal/intake.hpp"

#include "base/task_group.hpp"
#include "engine/probe.hpp"

namespace millrace::admin {
namespace {

/// Stands in for a pipeline's only step, and keeps what reaches it.
class IntakeProbe final : public engine::Probe {
 public:
  std::optional<engine::Ending> stand_in(std::string_view /*pipeline*/, engine::Call& call) override {
    if (intake.records.empty()) {
      JsonWriter meta;
      call.run.source.write_meta(meta.begin_object());
      intake.meta = Value::from_json(meta.end_object().take()).members();
      intake.group_id = call.run.source.group_id();
      intake.split = !call.run.place.empty();
    }
    intake.has_more = intake.records.size() == Intake::max_records;
    if (intake.has_more) throw Error(ErrorType::limit, "a trial run takes only the first records of its sample");
    intake.records.push_back(call.message);
    return engine::Ending::next();
  }

  void ended(std::string_view /*pipeline*/, std::string_view /*id*/, const engine::Ending& ending) override {
    if (!intake.has_more) intake.ending = ending;
    done = true;
  }

  Intake intake;
  bool done = false;
};

engine::PipelineDefinition trigger_alone(const engine::PipelineDefinition& pipeline) {
  static const engine::StepType keeper{{.name = "sample", .kind = engine::StepKind::script}};
  const auto step = std::make_shared<engine::StepDefinition>();
  step->type = &keeper;
  step->behaviour = engine::ScriptAction(script::Filter{"true"});
  return {.name = "trial of " + pipeline.name,
          .trigger_type = pipeline.trigger_type,
          .make_trigger = pipeline.make_trigger,
          .steps = {step},
          .queue_uses = pipeline.queue_uses};
}

}  // namespace

Intake take_in(VirtualHost& world, const engine::Definition& file, const engine::PipelineDefinition& pipeline,
               const engine::Sample& sample) {
  const Entrance entrance = entrance_of(pipeline);
  if (entrance == Entrance::record) {
    engine::Message record = record_of(sample);
    record.set_body(parsed_or_text(record.body().bytes()));
    return {.records = {record}};
  }

  const auto local = std::make_shared<engine::Definition>(engine::Definition{.local = true, .queues = file.queues});
  IntakeProbe probe;
  engine::Host host = world.host();
  host.probe = &probe;
  engine::QueueDirectory queues(host);
  const engine::PipelineDefinition definition = trigger_alone(pipeline);
  engine::Pipeline running(host, queues, local, definition);
  if (entrance == Entrance::queue) {
    ensure_queue(world, polled_queue(running));
    enqueue(world, polled_queue(running), sample);
  }
  running.trigger().start();
  if (entrance == Entrance::request) {
    block_on(world.loop, post_sample(world, running.trigger(), sample));
  } else {
    const Time deadline = world.loop.now() + 1h;
    world.loop.run_until([&] { return probe.done || world.loop.now() > deadline; });
  }
  if (!probe.done) throw Error(ErrorType::internal, "the trigger did not take the sample");
  return std::move(probe.intake);
}

}  // namespace millrace::admin
