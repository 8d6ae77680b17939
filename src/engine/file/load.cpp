#include "engine/file/load.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/digest.hpp"
#include "engine/file/loader.hpp"
#include "engine/file/operation.hpp"
#include "engine/file/test_definition.hpp"

namespace millrace::engine {
namespace {

void read_trigger(PipelineDefinition& pipeline, const Input& input) {
  const std::vector<TriggerType>& types = input.loader.types.triggers;
  std::vector<std::string_view> names;
  names.reserve(types.size());
  for (const TriggerType& type : types) names.push_back(type.name);
  if (!input.yaml.is(Yaml::Kind::map) || input.yaml.children.empty()) {
    throw Error(ErrorType::configuration,
                "`trigger` must name a trigger, as in `sqs: {queue: orders}`" + suggestion("", names));
  }
  const Yaml& node = input.yaml.children.front();
  for (const Yaml& extra : std::span(input.yaml.children).subspan(1)) {
    input.loader.problems.error(extra.key_at,
                                fmt::format("a pipeline has one trigger; indent `{}` under `{}`, or give it "
                                            "a pipeline of its own",
                                            extra.key, node.key));
  }
  const auto type = std::ranges::find(types, node.key, &TriggerType::name);
  if (type == types.end()) {
    input.loader.problems.error(node.key_at,
                                fmt::format("there is no trigger `{}`{}", node.key, suggestion(node.key, names)));
    return;
  }
  pipeline.trigger_type = &*type;
  input.loader.pipeline.trigger.emplace();
  pipeline.make_trigger = type->read({node, node.key, input.type, input.loader});
}

struct PipelineSettings : PipelineDefinition {
  void describe(Fields& fields) {
    fields.add("description", description, "A note for people.");
    fields
        .add({.name = "trigger", .help = "Where its messages come from.", .type = {.kind = FieldKind::value}},
             [this](const Input& input) { read_trigger(*this, input); })
        .required();
    fields.add("steps", steps, "What is done with each message, in order.").required();
    Field policy{.name = "defaults", .help = "What its steps take when they do not say."};
    shape(policy.type, defaults);
    fields.add(policy, [this](const Input& input) {
      input.loader.pipeline.number_prefix = "defaults.";
      input.loader.pipeline.top_level_steps = 0;
      read(defaults, input);
    });
  }

  void check(Check& check) const {
    if (check.has("steps") && check.yaml.find("steps")->is(Yaml::Kind::list) &&
        check.yaml.find("steps")->children.empty()) {
      check.error("steps", "with no steps, every message would be thrown away; add one, such as `- print`");
    }
  }
};

void read_connection(const Input& input) {
  ConnectionDefinition& connection = input.loader.file.connections.emplace_back();
  connection.name = input.yaml.key;
  connection.fingerprint = to_hex(sha256(input.yaml.fingerprint()));
  // A local run calls no connection, and so must not need their variables.
  if (!input.loader.file.local) read(connection, input);
}

void read_queue(const Input& input) {
  QueueDefinition& queue = input.loader.file.queues.emplace_back();
  queue.key = input.yaml.key;
  queue.fingerprint = to_hex(sha256(input.yaml.fingerprint()));
  read(queue, input);
}

void read_pipeline(const Input& input) {
  Loader& loader = input.loader;
  loader.pipeline = {.name = input.yaml.key};
  PipelineSettings pipeline;
  read(pipeline, input);
  pipeline.name = input.yaml.key;
  pipeline.at = input.yaml.key_at;
  for (const auto& [id, at] : loader.pipeline.steps_by_id) pipeline.step_ids.push_back(id);
  pipeline.queue_uses = std::move(loader.pipeline.queue_uses);
  pipeline.bucket_uses = std::move(loader.pipeline.bucket_uses);
  pipeline.fingerprint = to_hex(sha256(input.yaml.fingerprint() + loader.pipeline.fingerprint));
  loader.file.pipelines.push_back(std::move(pipeline));
}

void check_if_unused(const Input& operation) {
  if (operation.loader.operations_used.contains(operation.yaml.key)) return;
  operation.loader.pipeline = {};
  read_operation(operation.yaml.key, operation.loader);
}

/// A file's only way to AWS, under any name but `default`, leaves its queues on the embedded broker.
void warn_if_no_connection_is_used(const Check& check) {
  const Definition& file = check.loader.file;
  if (file.local || file.connections.empty() || file.queues.empty()) return;
  const auto names_one = [](const PipelineDefinition& pipeline) {
    return !pipeline.bucket_uses.empty() || std::ranges::any_of(pipeline.queue_uses, [](const QueueUse& use) {
      return !use.queue || !use.connection.empty();
    });
  };
  const auto is_embedded = [&](const QueueDefinition& queue) { return file.place(queue).is_embedded(); };
  if (std::ranges::any_of(file.pipelines, names_one) || !std::ranges::all_of(file.queues, is_embedded)) return;
  const Yaml& first = check.yaml.find("connections")->children.front();
  check.loader.problems.warn(first.key_at,
                             fmt::format("nothing uses `{0}`, so the queues live on the embedded broker; rename it "
                                         "`default`, or give them `connection: {0}`",
                                         first.key));
}

/// The top level, in the order in which each part can refer to those before it.
struct FileSettings {
  template <class Entry>
  static void add_section(Fields& fields, std::string_view name, std::string_view help,
                          void (*read_entry)(const Input&)) {
    Field field{.name = name, .help = help};
    shape(field.type, Entries<Entry>{});
    fields.add(field, [read_entry](const Input& input) { read_children(input, Yaml::Kind::map, read_entry); });
  }

  static void describe(Fields& fields) {
    add_section<ConnectionDefinition>(
        fields, "connections", "Ways to reach Amazon SQS. With no `default`, queues live on the embedded broker.",
        read_connection);
    add_section<QueueDefinition>(fields, "queues", "The queues, by the keys that nodes use.", read_queue);
    add_section<PipelineSettings>(fields, "pipelines", "Each is a trigger and its steps.", read_pipeline);
    add_section<Operation>(fields, "operations", "Saved steps, for `use`.", check_if_unused);
    add_section<TestDefinition>(fields, "tests", "What `millrace test` runs, by name.", read_test);
  }

  static void check(Check& check) {
    if (const Yaml* queues = check.yaml.find("queues")) check_queues_together(*queues, check.loader);
    warn_if_no_connection_is_used(check);
  }
};

}  // namespace

Loaded load(std::string_view text, const LoadOptions& options) {
  Loaded loaded;
  const std::optional<Yaml> root = parse_yaml(text, loaded.problems);
  if (!root) return loaded;

  if (root->is(Yaml::Kind::null))
    loaded.problems.warn({}, "the file is empty; `millrace init` writes one to start from");
  const auto definition = std::make_shared<Definition>();
  definition->folder = options.folder;
  definition->local = options.local;
  Loader loader(options.types, options.environment, *definition, loaded.problems);
  loader.operations = root->find("operations");
  FileSettings settings;
  loader.report_at(root->at, [&] { read(settings, {*root, "file", FieldType{}, loader}); });
  if (!loaded.problems.has_errors()) loaded.definition = definition;
  return loaded;
}

std::vector<Field> file_fields() {
  return fields_of<FileSettings>();
}

}  // namespace millrace::engine
