#include "admin/reference/specs.hpp"

#include <array>

#include "base/json_writer.hpp"
#include "engine/file/load.hpp"

namespace millrace::admin {
namespace {

void write_field_specs(JsonWriter& out, std::string_view key, const std::vector<engine::Field>& fields);

void write_type_spec(JsonWriter& out, const engine::FieldType& type) {
  out.begin_object().member("kind", name_of(type.kind));
  if (type.templated) out.member("templated", true);
  if (type.one_or_more) out.member("oneOrMore", true);
  if (type.min) out.member("min", *type.min);
  if (type.max) out.member("max", *type.max);
  if (!type.choices.empty()) {
    out.key("choices").begin_array();
    for (const std::string_view choice : type.choices) out.value(choice);
    out.end_array();
  }
  if (!type.element.empty()) write_type_spec(out.key("element"), type.element.front());
  if (type.kind == engine::FieldKind::object) write_field_specs(out, "fields", type.fields);
  out.end_object();
}

void write_field_specs(JsonWriter& out, std::string_view key, const std::vector<engine::Field>& fields) {
  constexpr std::array<std::string_view, 4> forms{"named", "shorthand", "whole", "beside"};
  out.key(key).begin_array();
  for (const engine::Field& field : fields) {
    out.begin_object().member("name", field.name).member("help", field.help);
    write_type_spec(out.key("type"), field.type);
    out.member("form", forms.at(static_cast<std::size_t>(field.form)));
    if (field.required) out.member("required", true);
    if (field.secret) out.member("secret", true);
    if (field.default_value) out.member("default", *field.default_value);
    if (!field.default_note.empty()) out.member("defaultNote", field.default_note);
    out.end_object();
  }
  out.end_array();
}

void begin_node_spec(JsonWriter& out, const engine::NodeInfo& node, const std::vector<engine::Field>& fields) {
  out.begin_object().member("name", node.name).member("category", node.category);
  out.member("summary", node.summary).member("example", node.example);
  write_field_specs(out, "fields", fields);
}

}  // namespace

std::string_view name_of(engine::FieldKind kind) {
  constexpr std::array<std::string_view, 18> names{
      "text",       "boolean", "integer", "number",     "duration",  "rate",  "choice", "url", "value",
      "expression", "script",  "queue",   "connection", "operation", "steps", "list",   "map", "object"};
  static_assert(names.size() == static_cast<std::size_t>(engine::FieldKind::object) + 1);
  return names.at(static_cast<std::size_t>(kind));
}

std::string specs_json(const engine::NodeTypes& types) {
  constexpr std::array<std::string_view, 6> kinds{"script",  "transform", "branch",
                                                  "fan_out", "action",    "batched_action"};
  JsonWriter out;
  out.begin_object().key("triggers").begin_array();
  for (const engine::TriggerType& trigger : types.triggers) {
    begin_node_spec(out, trigger, trigger.fields());
    out.end_object();
  }
  out.end_array().key("steps").begin_array();
  for (const engine::StepType& step : types.steps) {
    begin_node_spec(out, step, step.fields());
    out.member("kind", kinds.at(static_cast<std::size_t>(step.kind)));
    out.member("result", step.result).member("fetches", step.fetches).end_object();
  }
  out.end_array();
  write_field_specs(out, "stepSettings", engine::fields_of<engine::StepSettings>());
  write_field_specs(out, "file", engine::file_fields());
  return out.end_object().take();
}

}  // namespace millrace::admin
