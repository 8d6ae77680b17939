#include "base/deadline.hpp"
#include "nodes/node.hpp"

namespace millrace::nodes {
namespace {

class Tick final : public Source {
 public:
  explicit Tick(Loop& loop) : Source(loop.wall_time()), id_(format_uuid(loop.random().uuid())) {}

  std::string_view id() const override { return id_; }
  bool awaits_success() const override { return false; }

 private:
  std::string id_;
};

class ScheduleTrigger final : public Trigger {
 public:
  struct Settings {
    void describe(Fields& fields) {
      fields.add("every", every, "The pause between the end of one run and the start of the next.")
          .range(1ms, 24h * 365)
          .required()
          .form(Field::Form::shorthand);
    }

    Duration every{};
  };

  ScheduleTrigger(const Settings& settings, Pipeline& pipeline)
      : every_(settings.every),
        pipeline_(pipeline),
        pause_(pipeline.loop(), [this] { fire(); }),
        running_(pipeline.loop()) {}

  void start() override { pause_.start(0s); }

  Task<> drain(Time deadline) override {
    draining_ = true;
    pause_.cancel();
    return join_by(pipeline_.loop(), running_, deadline);
  }

  void set_paused(bool paused) override {
    if (!paused && std::exchange(missed_, false)) pause_.start(0s);
  }

  std::string describe() const override { return "every " + format_duration(every_); }

 private:
  void fire() {
    missed_ = pipeline_.paused();
    if (!missed_ && !draining_) running_.spawn(run());
  }

  Task<> run() {
    Tick tick(pipeline_.loop());
    Message message;
    message.set_body(Value::object({}));
    const Ending ending = co_await pipeline_.run(tick, std::move(message));
    pipeline_.report(tick.id(), ending);
    pause_.start(every_);
  }

  Duration every_;
  Pipeline& pipeline_;
  bool draining_ = false;
  /// A run fell due while the pipeline was paused.
  bool missed_ = false;
  Timer pause_;
  TaskGroup running_;
};

}  // namespace

TriggerType schedule_trigger() {
  return trigger_type<ScheduleTrigger>({
      .name = "schedule",
      .category = "Time",
      .summary = "Runs at the start and again after each pause, with an empty object as the body. Runs never overlap.",
      .example = "schedule: {every: 30s}",
  });
}

}  // namespace millrace::nodes
