#include "admin/server/routes.hpp"
#include "admin/watch/call_meter.hpp"
#include "admin/watch/health.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "engine/deployment.hpp"

namespace millrace::admin {
namespace {

constexpr std::size_t most_failures_listed = 100;
constexpr Duration history_interval = 5s;
constexpr std::size_t most_history_samples = 15min / history_interval;

template <class Stats>
void write_counts(JsonWriter& out, const Stats& stats) {
  out.member("succeeded", stats.succeeded).member("dropped", stats.dropped).member("failed", stats.failed);
}

void write_status(JsonWriter& out, engine::Pipeline& pipeline, bool with_steps) {
  const PipelineHealth health = health_of(pipeline);
  out.begin_object().member("name", pipeline.name()).member("trigger", pipeline.trigger().describe());
  write_counts(out.member("state", name_of(health.state)), pipeline.stats());
  if (health.trouble) write_fault(out.key("trouble"), *health.trouble);
  if (health.consumer) {
    const Histogram& age = health.consumer->message_age;
    out.member("held", health.consumer->held).member("running", health.consumer->running);
    out.key("age").begin_object().member("count", age.count).member("seconds", age.total_seconds).end_object();
  }
  out.key("steps").begin_array();
  for (const engine::StepStats& step : pipeline.step_stats()) {
    if (!with_steps) break;
    write_counts(out.begin_object().member("number", step.step->number), step);
    out.member("seconds", step.latency.total_seconds).end_object();
  }
  out.end_array().end_object();
}

class WatchApi {
 public:
  explicit WatchApi(const Backing& backing)
      : subject_(backing.subject),
        runtime_(subject_.deployment->runtime()),
        failures_(backing.failures),
        sampler_(subject_.loop, [this] { take_sample(); }) {
    take_sample();
  }

  Task<std::string> pipelines(const Arguments& /*none*/) { co_return status(true); }

  Task<std::string> history(const Arguments& /*none*/) {
    co_return fmt::format(R"({{"samples":[{}]}})", join(samples_, ","));
  }

  Task<std::string> pause(const Arguments& arguments) {
    const std::string name = arguments.text("name");
    const bool paused = arguments.flag("paused");
    engine::Pipeline* pipeline = runtime_.find(name);
    if (pipeline == nullptr) throw Error(ErrorType::not_found, fmt::format("no pipeline `{}` is running", name));
    pipeline->set_paused(paused);
    log::info("console: {} pipeline {}", paused ? "paused" : "resumed", name);
    co_return "{}";
  }

  Task<std::string> failures(const Arguments& /*none*/) {
    JsonWriter out;
    out.begin_object().key("failures").begin_array();
    std::size_t listed = 0;
    for (const RecordedFailure& failure : failures_.recent()) {
      if (++listed > most_failures_listed) break;
      failure.write(out);
    }
    co_return out.end_array().end_object().take();
  }

 private:
  std::string status(bool with_steps) {
    JsonWriter out;
    out.begin_object().member("now", subject_.loop.wall_time().time_since_epoch().count());
    out.member("billedRequests", subject_.meter->billed_requests()).key("pipelines").begin_array();
    for (const std::shared_ptr<engine::Pipeline>& pipeline : runtime_.pipelines()) {
      write_status(out, *pipeline, with_steps);
    }
    return out.end_array().end_object().take();
  }

  /// So that the charts of a console that has just been opened show what led up to that.
  void take_sample() {
    if (samples_.size() == most_history_samples) samples_.pop_front();
    samples_.push_back(status(false));
    sampler_.start(history_interval);
  }

  const Subject& subject_;
  engine::Runtime& runtime_;
  const FailureRecord& failures_;
  std::deque<std::string> samples_;
  Timer sampler_;
};

}  // namespace

Routes watch_routes(const Backing& backing) {
  const auto api = std::make_shared<WatchApi>(backing);
  return {{"GET /api/pipelines", false, answered_by(api, &WatchApi::pipelines)},
          {"GET /api/history", false, answered_by(api, &WatchApi::history)},
          {"POST /api/pipelines/pause", true, answered_by(api, &WatchApi::pause)},
          {"GET /api/failures", false, answered_by(api, &WatchApi::failures)}};
}

}  // namespace millrace::admin
