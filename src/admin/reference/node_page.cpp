#include "admin/reference/node_page.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "admin/reference/specs.hpp"
#include "base/text.hpp"
#include "engine/file/queue_definition.hpp"
#include "engine/file/step_definition.hpp"

namespace millrace::admin {
namespace {

constexpr std::string_view page_opening = R"(# Triggers, steps, queues and connections

<!-- Written from the nodes' specs by `millrace schema --markdown > docs/nodes.md`. Change a spec, not this page. -->

A pipeline is one trigger and a list of steps. A setting marked `{{ }}` takes a [template](expressions.md#templates), so
each message can decide it. One marked *short form* may stand in place of the whole map: `sqs_send: billing` is
`sqs_send: {queue: billing}`. The settings of [queues](#queues) and [connections](#connections) are at the end.

`millrace schema` prints the same as a JSON Schema, which gives an editor completion and help. Save it as
`millrace.schema.json`, and start your file with `# yaml-language-server: $schema=millrace.schema.json`. It checks
shapes and spelling; `millrace check` also checks names, JavaScript and what settings mean together.
)";

std::string table_cell(std::string_view text) {
  return join(split(text, '|'), "\\|");
}

std::string type_in_words(const engine::FieldType& type) {
  using enum engine::FieldKind;
  std::vector<std::string> forms;
  if (type.kind == list || type.kind == map) {
    forms.push_back(fmt::format("{} of {}", name_of(type.kind), type_in_words(type.element.front())));
  } else if (type.kind != choice) {
    const std::string range = engine::describe_range(type);
    forms.push_back(fmt::format("{}{}{}", name_of(type.kind), range.empty() ? "" : " ", range));
  }
  for (const std::string_view word : type.choices) forms.push_back(fmt::format("`{}`", word));
  return join(forms, ", ") + (type.templated ? "; `{{ }}`" : "");
}

std::string default_in_words(const engine::Field& field) {
  if (field.required) return "required";
  return field.default_value ? fmt::format("`{}`", field.default_value->bytes()) : std::string(field.default_note);
}

void append_setting_rows(std::string& page, const std::vector<engine::Field>& fields, std::string_view parent) {
  for (const engine::Field& field : fields) {
    const bool is_whole = field.form == engine::Field::Form::whole;
    const std::string path = is_whole ? "" : fmt::format("{}{}", parent, field.name);
    page += fmt::format("| {}{} | {} | {} | {} |\n", is_whole ? "its value" : "`" + path + "`",
                        field.form == engine::Field::Form::shorthand ? " (short form)" : "", type_in_words(field.type),
                        table_cell(default_in_words(field)), table_cell(field.help));
    append_setting_rows(page, field.type.fields, path + ".");
    if (!field.type.element.empty()) append_setting_rows(page, field.type.element.front().fields, path + "[].");
  }
}

void append_settings_table(std::string& page, const std::vector<engine::Field>& fields) {
  if (fields.empty()) return;
  page += "\n| Setting | Type | Default | Meaning |\n|---|---|---|---|\n";
  append_setting_rows(page, fields, "");
}

/// `role` is `trigger` or `step`.
template <class Type>
void append_node(std::string& page, const Type& node, std::string_view role) {
  page += fmt::format("\n### `{}` {}\n\n{}\n\n```yaml\n{}{}\n```\n", node.name, role, node.summary,
                      role == "step" ? "- " : "trigger:\n  ", join(split(node.example, '\n'), "\n  "));
  append_settings_table(page, node.fields());
  if (node.result.empty()) return;
  page += fmt::format("\nResult, which {}: {}\n",
                      node.fetches ? "replaces the body unless there is an `into`" : "is kept only with `into`",
                      node.result);
}

template <class Type>
void append_index(std::string& page, const std::vector<Type>& nodes, std::string_view role) {
  std::vector<std::pair<std::string_view, std::vector<std::string>>> categories;
  for (const Type& node : nodes) {
    auto category = std::ranges::find_if(categories, [&](const auto& each) { return each.first == node.category; });
    if (category == categories.end()) category = categories.insert(category, {node.category, {}});
    category->second.push_back(fmt::format("[`{0}`](#{0}-{1})", node.name, role));
  }
  for (const auto& [category, links] : categories)
    page += fmt::format("| {} {}s | {} |\n", category, role, join(links, ", "));
}

}  // namespace

std::string node_page(const engine::NodeTypes& types) {
  std::string page(page_opening);
  page += "\n| Kind | Nodes |\n|---|---|\n";
  append_index(page, types.triggers, "trigger");
  append_index(page, types.steps, "step");
  page += "\n## Triggers\n";
  for (const engine::TriggerType& trigger : types.triggers) append_node(page, trigger, "trigger");
  page +=
      "\n## Steps\n\nThese settings may stand beside any step's node. The pipeline's `defaults` fills the last four.\n";
  append_settings_table(page, engine::fields_of<engine::StepSettings>());
  for (const engine::StepType& step : types.steps) append_node(page, step, "step");
  page +=
      "\n## Queues\n\nAn entry of `queues` has `connection`, and then either `url`, or `arn`, or any of the rest.\n";
  append_settings_table(page, engine::fields_of<engine::QueueDefinition>());
  page +=
      "\n## Connections\n\nWhat an entry of `connections` leaves out comes from [AWS's variables and files](aws.md).\n";
  append_settings_table(page, engine::fields_of<engine::ConnectionDefinition>());
  return page;
}

}  // namespace millrace::admin
