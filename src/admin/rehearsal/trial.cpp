#include "admin/rehearsal/trial.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "admin/rehearsal/intake.hpp"
#include "admin/rehearsal/shown_settings.hpp"
#include "base/task_group.hpp"
#include "engine/attributes.hpp"
#include "engine/probe.hpp"

namespace millrace::admin {
namespace {

constexpr Duration longest_trial = 1min;
constexpr std::size_t most_attempts_shown = 500;
constexpr std::size_t most_bytes_shown = std::size_t{16} << 20U;

void write_trial_ending(JsonWriter& out, const engine::Ending& ending, Duration took) {
  constexpr std::array<std::string_view, 4> names{"next", "finished", "dropped", "failed"};
  out.member("outcome", names.at(static_cast<std::size_t>(ending.kind)))
      .member("milliseconds", to_seconds(took) * 1000);
  if (ending.failure) out.member("error", ending.failure->as_value());
}

void write_snapshot(JsonWriter& out, const engine::Message& message) {
  out.begin_object().member("body", message.body().json());
  out.member("attributes", engine::attributes_as_value(message.attributes).bytes());
  out.member("vars", message.vars.kind() == Value::Kind::null ? "{}" : message.vars.bytes()).end_object();
}

class TrialProbe final : public engine::Probe {
 public:
  explicit TrialProbe(const TrialRequest& request) : perform_(request.perform) {
    for (const auto& [number, text] : request.results) results_[number] = parsed_or_text(text);
  }

  std::optional<engine::Ending> stand_in(std::string_view /*pipeline*/, engine::Call& call) override {
    Attempt& attempt = under_way_[{&call.run, &call.step}];
    attempt = {.performed = is_performed(call), .arguments = {call.arguments.begin(), call.arguments.end()}};
    if (has_side_effects(call.step) || call.step.type->name == "respond") attempt.settings = shown_settings(call);
    if (attempt.performed) return std::nullopt;
    if (const auto result = results_.find(call.step.number); result != results_.end()) call.give(result->second);
    return engine::Ending::next();
  }

  void ran(std::string_view /*pipeline*/, const engine::StepDefinition& step, const engine::Message& before,
           const engine::Run& after, const engine::Ending& ending, Duration took) override {
    const auto noted = under_way_.extract({&after, &step});
    // With none, its templates failed before it began.
    const Attempt attempt = noted ? noted.mapped() : Attempt{.performed = !has_side_effects(step)};
    truncated = truncated || attempts.size() == most_attempts_shown || bytes_ > most_bytes_shown;
    if (truncated) return;
    JsonWriter out;
    out.begin_object().member("number", step.number).member("label", step.label).member("performed", attempt.performed);
    write_snapshot(out.key("input"), before);
    write_snapshot(out.key("output"), after.message);
    write_trial_ending(out, ending, took);
    if (attempt.settings) out.member("settings", attempt.settings->bytes());
    out.key("arguments").begin_array();
    for (std::size_t index = 0; index < attempt.arguments.size(); ++index) {
      const std::optional<Value>& value = attempt.arguments[index];
      out.begin_object().member("expression", step.arguments[index]);
      out.member("value", value ? value->json() : "undefined").end_object();
    }
    bytes_ += attempts.emplace_back(Value::from_json(out.end_array().end_object().take())).bytes().size();
  }

  std::vector<Value> attempts;
  bool truncated = false;

 private:
  struct Attempt {
    bool performed = true;
    std::vector<std::optional<Value>> arguments;
    std::optional<Value> settings;
  };

  bool is_performed(const engine::Call& call) const {
    if (!has_side_effects(call.step)) return true;
    // The sample is on no queue, so only what a step has received can be deleted or put off.
    const std::string_view node = call.step.type->name;
    return perform_ && ((node != "sqs_delete" && node != "sqs_visibility") || !call.run.source.received.empty());
  }

  bool perform_;
  std::map<std::string, Value> results_;
  std::map<std::pair<const engine::Run*, const engine::StepDefinition*>, Attempt> under_way_;
  std::size_t bytes_ = 0;
};

Task<engine::Ending> run_intake(engine::Pipeline& pipeline, const Intake& intake) {
  if (intake.records.empty()) co_return intake.ending;
  SampleSource source(pipeline.loop(), intake.meta, intake.group_id);
  if (!intake.split) co_return co_await pipeline.run(source, intake.records.front());
  std::vector<Value> bodies;
  bodies.reserve(intake.records.size());
  for (const engine::Message& record : intake.records) bodies.push_back(record.body());
  co_return co_await pipeline.run_records(source, std::move(bodies), intake.records.front().attributes);
}

Intake intake_for(VirtualHost& sandbox, const engine::Definition& draft, const engine::PipelineDefinition& pipeline,
                  const TrialRequest& request) {
  engine::Sample sample{.body = Value::string(request.body)};
  for (const auto& [name, text] : request.attributes) sample.attributes.emplace_back(name, Value::string(text));
  try {
    return take_in(sandbox, draft, pipeline, sample);
  } catch (const Error& error) {
    return {.ending = engine::Ending::failed(error)};
  }
}

}  // namespace

Task<std::string> run_trial(const engine::Host& host, std::shared_ptr<const engine::Definition> draft,
                            TrialRequest request) {
  const auto definition = std::ranges::find(draft->pipelines, request.pipeline, &engine::PipelineDefinition::name);
  if (definition == draft->pipelines.end()) {
    throw Error(ErrorType::invalid_request, fmt::format("the draft has no pipeline `{}`", request.pipeline));
  }
  VirtualHost sandbox;
  const Intake intake = intake_for(sandbox, *draft, *definition, request);

  TrialProbe probe(request);
  engine::Host own = host;
  own.probe = &probe;
  if (!request.perform) {
    // Merely making a step opens its broker or its connection, and starts its workers.
    own.io = nullptr;
    own.embedded_broker = sandbox.host().embedded_broker;
    own.connect = sandbox.host().connect;
  }
  engine::QueueDirectory queues(own);
  engine::Pipeline pipeline(own, queues, draft, *definition);
  const Time start = own.loop.now();
  const auto too_long = [] {
    return Error(ErrorType::timeout, fmt::format("a trial run may take {}", format_duration(longest_trial)),
                 "Try a smaller sample, or fewer retries.");
  };
  Result<engine::Ending> ending =
      co_await attempt(with_timeout(own.loop, longest_trial, run_intake(pipeline, intake), too_long));

  JsonWriter out;
  out.begin_object()
      .member("steps", Value::array(probe.attempts))
      .member("truncated", probe.truncated || intake.has_more);
  write_trial_ending(out, ending.ok() ? ending.value() : engine::Ending::failed(ending.error()),
                     own.loop.now() - start);
  co_return out.end_object().take();
}

}  // namespace millrace::admin
