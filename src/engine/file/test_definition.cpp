#include "engine/file/test_definition.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.hpp"
#include "engine/file/loader.hpp"

namespace millrace::engine {
namespace {

constexpr std::array<std::string_view, 3> outcome_names{"succeeded", "dropped", "failed"};

std::vector<std::string_view> error_type_names() {
  std::vector<std::string_view> names;
  for (int type = 0; type <= static_cast<int>(ErrorType::internal); ++type) {
    names.push_back(name_of(static_cast<ErrorType>(type)));
  }
  return names;
}

const PipelineDefinition* find_tested_pipeline(std::string_view name, std::string_view field, const Check& check) {
  std::vector<std::string_view> names;
  for (const PipelineDefinition& pipeline : check.loader.file.pipelines) {
    if (pipeline.name == name) return &pipeline;
    names.push_back(pipeline.name);
  }
  const std::string fault = name.empty() ? "the test needs a `pipeline`" : fmt::format("`pipelines` has no `{}`", name);
  check.error(field, fault + (names.empty() ? "; add one to `pipelines`" : suggestion(name, names)));
  return nullptr;
}

/// The entries of a map that may be missing.
std::span<const Yaml> entries_at(const Yaml* parent, std::string_view field) {
  const Yaml* map = parent == nullptr ? nullptr : parent->find(field);
  return map != nullptr && map->is(Yaml::Kind::map) ? std::span(map->children) : std::span<const Yaml>();
}

void check_step_ids(std::span<const Yaml> entries, const std::vector<std::string_view>& ids, Loader& loader) {
  for (const Yaml& entry : entries) {
    if (std::ranges::contains(ids, entry.key)) continue;
    loader.problems.error(entry.key_at,
                          fmt::format("no step that this test runs has the id `{}`{}", entry.key,
                                      ids.empty() ? "; give the step an `id`" : suggestion(entry.key, ids)));
  }
}

/// A queue that the file does not name would be empty for ever, and `[]` would always be true of it.
void check_queue_names(std::span<const Yaml> entries, Loader& loader) {
  const Definition& file = loader.file;
  std::vector<std::string_view> known = file.queue_keys();
  for (const QueueDefinition& queue : file.queues) {
    if (queue.name != queue.key) known.push_back(queue.name);
  }
  bool chosen_by_messages = false;
  for (const PipelineDefinition& pipeline : file.pipelines) {
    for (const QueueUse& use : pipeline.queue_uses) {
      chosen_by_messages = chosen_by_messages || !use.queue || use.queue->empty();
      if (use.queue && file.find_queue(*use.queue) == nullptr) known.push_back(*use.queue);
    }
  }
  for (const Yaml& entry : entries) {
    loader.report_at(entry.key_at, [&] { file.place(entry.key, ""); });
    const auto is_named = [&](std::string_view queue) {
      return queue == entry.key || queue.ends_with("/" + entry.key) || queue.ends_with(":" + entry.key);
    };
    if (chosen_by_messages || std::ranges::any_of(known, is_named)) continue;
    loader.problems.error(entry.key_at,
                          fmt::format("the file has no queue `{}`{}", entry.key, suggestion(entry.key, known)));
  }
}

void check_against_trigger(const TestDefinition& test, std::string_view trigger, const Check& check) {
  if (trigger == "schedule" && !test.input.empty()) {
    check.error("input", "a `schedule` takes no `input`; put messages on queues with `waiting`");
  } else if (trigger != "schedule" && test.input.empty()) {
    check.error("input", "the test needs an `input`, as in `input: {body: {id: 1}}`");
  }
  if (trigger != "http" && !test.expect.reply.empty()) {
    check.error("expect", "only an `http` trigger gives a `reply`; remove it");
  }
  const auto refuse_unless = [&](bool allowed, std::string_view field, auto member) {
    if (allowed || std::ranges::all_of(test.input, [&](const Sample& each) { return (each.*member).empty(); })) return;
    check.error("input", fmt::format("the `{}` trigger takes no `{}` from a test; remove it", trigger, field));
  };
  refuse_unless(trigger == "http", "path", &Sample::path);
  refuse_unless(trigger == "http", "headers", &Sample::headers);
  refuse_unless(trigger != "http", "attributes", &Sample::attributes);
  refuse_unless(trigger != "http", "group_id", &Sample::group_id);
  refuse_unless(trigger == "sqs", "dedup_id", &Sample::dedup_id);
  refuse_unless(trigger != "http" && trigger != "sqs", "meta", &Sample::meta);
}

struct AsWritten {
  Value value;
};

void read(AsWritten& to, const Input& input) {
  to.value = value_with(input.yaml, [](const Yaml& scalar) { return scalar_value(scalar.text, scalar.style); });
}

/// A step's settings are recorded with each `${NAME}` as it is written, so those that are expected keep it too.
void read_calls(Entries<OneOrMore<Value>>& to, const Input& input) {
  read_children(input, Yaml::Kind::map, [&](const Input& step) {
    OneOrMore<AsWritten> written;
    read(written, step);
    OneOrMore<Value>& attempts = to.emplace_back(step.yaml.key, OneOrMore<Value>{}).second;
    for (const AsWritten& attempt : written) attempts.push_back(attempt.value);
  });
}

}  // namespace

std::string_view name_of(Expectations::Outcome outcome) {
  return outcome_names.at(static_cast<std::size_t>(outcome));
}

void Sample::describe(Fields& fields) {
  fields.add("body", body, "Text is taken as it is, and anything else as JSON.").form(Field::Form::shorthand);
  fields.add("attributes", attributes, "Strings, numbers, or `{type, value}`.");
  fields.add("group_id", group_id, "Its FIFO group.").defaults_to("on a FIFO queue, `default`");
  fields.add("dedup_id", dedup_id, "Its FIFO deduplication id.").defaults_to("one of its own");
  fields.add("path", path, "For an `http` trigger: the path and the query.").defaults_to("the trigger's");
  fields.add("headers", headers, "For an `http` trigger. Its `token` is sent unless these have `Authorization`.");
  fields.add("meta", meta, "For a trigger that a test cannot run, such as `kafka`: what it would put in `meta`.");
}

void Sample::check(Check& check) const {
  if (!path.empty() && !path.starts_with('/')) check.error("path", "`path` starts with a slash, as in /orders/7");
}

void MockError::describe(Fields& fields) {
  fields.add("type", type, "As in `error.type`.").one_of(error_type_names()).form(Field::Form::shorthand);
  fields.add("message", message, "As in `error.message`.");
  fields.add("aws_code", aws_code, "As in `error.awsCode`.");
  fields.add("status", status, "As in `error.status`.").range(100, 599);
}

void Mock::describe(Fields& fields) {
  fields.add("result", result, "What the step gives.").defaults_to("nothing; the step just succeeds");
  fields.add("error", error, "Fails the step.");
  fields.add("drop", drop, "Drops the message, as a `filter` or a worker can.");
}

void Mock::check(Check& check) const {
  if (int{result.has_value()} + int{error.has_value()} + int{drop} > 1) {
    check.error("", "a mock has one of `result`, `error` and `drop`; for one after another, write a list of mocks");
  }
}

void ExpectedBody::describe(Fields& fields) {
  fields.add("body", body, "The whole body. The order of keys does not matter.");
  fields.add("contains", contains, "Part of the body: some of its fields, at any depth, or a piece of its text.");
}

void ExpectedMessage::describe(Fields& fields) {
  ExpectedBody::describe(fields);
  fields.add("attributes", attributes, "All of its attributes.");
  fields.add("group_id", group_id, "Its group.");
  fields.add("dedup_id", dedup_id, "Its deduplication id.");
  fields.add("delay", delay, "In `sent`: the delay that the step gave it.");
}

void ExpectedReply::describe(Fields& fields) {
  fields.add("status", status, "The HTTP status.").range(100, 599).form(Field::Form::shorthand);
  fields.add("headers", headers, "Some of its headers.");
  ExpectedBody::describe(fields);
}

void ExpectedError::describe(Fields& fields) {
  fields.add("type", type, "As in `error.type`.").one_of(error_type_names()).form(Field::Form::shorthand);
  fields.add("message", message, "A piece of `error.message`.");
  fields.add("step", step, "The step that failed: its `id`, or else as in `http#2`.");
}

void Expectations::describe(Fields& fields) {
  Field endings{.name = "outcome",
                .help = "How the last run of each input ended. One value stands for all of them.",
                .default_note = "none failed, unless there is an `error`"};
  shape(endings.type, outcome);
  endings.type.element.front().choices = {outcome_names.begin(), outcome_names.end()};
  fields.add(endings, [this](const Input& input) { read(outcome, input); });
  fields.add("error", error, "The last failure of a run.");
  fields.add("deliveries", deliveries, "How often each input was received. One value stands for all of them.");
  fields.add("sent", sent, "By queue: all that steps sent to it, in order.");
  fields.add("left", left, "By queue: all that is on it at the end, such as dead letters.");
  Field attempts{.name = "calls",
                 .help = "By step `id`: for each attempt, some of its settings with their templates filled in."};
  shape(attempts.type, calls);
  fields.add(attempts, [this](const Input& input) { read_calls(calls, input); });
  fields.add("reply", reply, "The `http` trigger's reply to each input.");
  fields.add("printed", printed, "All that `print` steps wrote.");
  fields.add("logged", logged, "Pieces of text that the log must have.");
  fields.add("not_logged", not_logged, "Pieces of text that it must not have, at any level.");
}

void TestDefinition::describe(Fields& fields) {
  fields.add("pipeline", pipeline, "The pipeline that gets the input.").defaults_to("the file's only one");
  fields.add("also_run", also_run, "Other pipelines that run beside it.");
  fields.add("input", input, "What its trigger gets, all at once and in order.");
  fields.add("waiting", waiting, "By queue: messages that are on it from the start.");
  fields.add("mocks", mocks, "By step `id`: what each attempt gives in place of running. The last one repeats.");
  fields.add("run_for", run_for, "How long it runs, on the virtual clock.")
      .range(1ms, 24h * 14)
      .defaults_to("until nothing is left to do");
  fields.add("expect", expect, "What must be true at the end.");
}

void TestDefinition::check(Check& check) {
  const std::vector<PipelineDefinition>& all = check.loader.file.pipelines;
  if (pipeline.empty() && all.size() == 1) pipeline = all.front().name;
  const PipelineDefinition* tested = find_tested_pipeline(pipeline, "pipeline", check);
  if (tested == nullptr || tested->trigger_type == nullptr) return;
  check_against_trigger(*this, tested->trigger_type->name, check);

  std::vector<std::string_view> ids(tested->step_ids.begin(), tested->step_ids.end());
  for (const std::string& other_name : also_run) {
    const PipelineDefinition* other = find_tested_pipeline(other_name, "also_run", check);
    if (other != nullptr) ids.insert(ids.end(), other->step_ids.begin(), other->step_ids.end());
  }
  const Yaml* expected = check.yaml.find("expect");
  check_step_ids(entries_at(&check.yaml, "mocks"), ids, check.loader);
  check_step_ids(entries_at(expected, "calls"), ids, check.loader);
  check_queue_names(entries_at(&check.yaml, "waiting"), check.loader);
  check_queue_names(entries_at(expected, "sent"), check.loader);
  check_queue_names(entries_at(expected, "left"), check.loader);
  for (const auto& [id, attempts] : mocks) {
    if (attempts.empty()) check.error("mocks", fmt::format("the mock for `{}` is an empty list; write `{{}}`", id));
  }
}

void read_test(const Input& input) {
  const auto test = std::make_shared<TestDefinition>();
  test->name = input.yaml.key;
  test->at = input.yaml.key_at;
  read(*test, input);
  input.loader.file.tests.push_back(test);
}

}  // namespace millrace::engine
