#include "admin/reference/schema.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "admin/reference/pretty_json.hpp"
#include "base/json_writer.hpp"
#include "engine/file/load.hpp"

namespace millrace::admin {
namespace {

using engine::Field;
using engine::FieldKind;
using engine::FieldType;
using Schemas = std::vector<Value>;

Value reference_to(std::string_view definition) {
  return Value::object({{"$ref", Value::string(fmt::format("#/definitions/{}", definition))}});
}

Value string_list(const std::vector<std::string_view>& texts) {
  std::vector<Value> values;
  values.reserve(texts.size());
  for (const std::string_view text : texts) values.push_back(Value::string(std::string(text)));
  return Value::array(values);
}

Value of_type(std::string_view type, Value::Members keywords = {}) {
  keywords.emplace(keywords.begin(), "type", Value::string(std::string(type)));
  return Value::object(keywords);
}

Value matching(std::string_view pattern) {
  return of_type("string", {{"pattern", Value::string(std::string(pattern))}});
}

Value number_in_range(std::string_view json_type, const FieldType& type) {
  Value::Members bounds;
  if (type.min) bounds.emplace_back("minimum", Value::from_json(fmt::format("{}", *type.min)));
  if (type.max) bounds.emplace_back("maximum", Value::from_json(fmt::format("{}", *type.max)));
  return of_type(json_type, bounds);
}

Value any_of(const Schemas& forms, Value::Members keywords = {}) {
  if (forms.size() == 1 && keywords.empty()) return forms.front();
  keywords.emplace_back("anyOf", Value::array(forms));
  return Value::object(keywords);
}

Value closed_object(const Value::Members& properties, Value::Members keywords = {}) {
  keywords.emplace_back("properties", Value::object(properties));
  keywords.emplace_back("additionalProperties", Value::from_json("false"));
  return of_type("object", keywords);
}

Schemas forms_of(const FieldType& type);

/// A key with nothing after it counts as left out.
Value property_for(const Field& field) {
  Schemas forms = field.name == "trigger" ? Schemas{reference_to("trigger")} : forms_of(field.type);
  if (!field.required) forms.push_back(of_type("null"));
  Value::Members notes{{"description", Value::string(std::string(field.help))}};
  if (field.default_value) notes.emplace_back("default", *field.default_value);
  return any_of(forms, notes);
}

Value::Members properties_for(const std::vector<Field>& fields) {
  Value::Members properties;
  for (const Field& field : fields) properties.emplace_back(field.name, property_for(field));
  return properties;
}

Schemas forms_of_settings(const std::vector<Field>& fields) {
  Schemas forms(1);
  std::vector<std::string_view> required;
  for (const Field& field : fields) {
    if (field.form == Field::Form::whole) return forms_of(field.type);
    if (field.required) required.push_back(field.name);
    if (field.form == Field::Form::shorthand)
      forms.push_back(any_of(forms_of(field.type), {{"not", of_type("object")}}));
  }
  forms.front() =
      closed_object(properties_for(fields),
                    required.empty() ? Value::Members{} : Value::Members{{"required", string_list(required)}});
  if (required.empty()) forms.push_back(of_type("null"));
  return forms;
}

Schemas forms_of_list(const FieldType& type) {
  const FieldType& element = type.element.front();
  const Value item = any_of(forms_of(element));
  Schemas forms{of_type("array", {{"items", item}})};
  if (type.one_or_more || element.kind == FieldKind::text) forms.push_back(any_of({item}, {{"not", of_type("array")}}));
  return forms;
}

Schemas forms_of(const FieldType& type) {
  const Value quoted_number = matching("^[0-9][0-9_.]*$");
  Schemas forms;
  switch (type.kind) {
    case FieldKind::value:
    case FieldKind::expression: return {Value::object({})};
    case FieldKind::text:
    case FieldKind::url:
    case FieldKind::script:
    case FieldKind::queue:
    case FieldKind::connection:
    case FieldKind::operation: return {reference_to("text")};
    case FieldKind::object: return forms_of_settings(type.fields);
    case FieldKind::list: return forms_of_list(type);
    case FieldKind::map: return {of_type("object", {{"additionalProperties", any_of(forms_of(type.element.front()))}})};
    case FieldKind::steps: forms = {reference_to("steps")}; break;
    case FieldKind::boolean: forms = {of_type("boolean"), matching("^(true|false|yes|no|on|off)$")}; break;
    case FieldKind::integer: forms = {number_in_range("integer", type), quoted_number}; break;
    case FieldKind::number: forms = {number_in_range("number", type), quoted_number}; break;
    case FieldKind::duration: forms = {number_in_range("number", type), matching("^[0-9.][0-9a-zA-Z. ]*$")}; break;
    case FieldKind::rate: forms = {of_type("number"), matching("^[0-9.][0-9_.]* *(/.+)?$")}; break;
    case FieldKind::choice: break;
  }
  if (!type.choices.empty()) forms.push_back(Value::object({{"enum", string_list(type.choices)}}));
  if (type.kind != FieldKind::steps || !type.choices.empty()) forms.push_back(reference_to("variable"));
  if (type.templated) forms.push_back(reference_to("template"));
  return forms;
}

Value node_schema(const engine::NodeInfo& node, const std::vector<Field>& fields) {
  return any_of(forms_of_settings(fields), {{"description", Value::string(std::string(node.summary))}});
}

Value trigger_schema(const engine::NodeTypes& types) {
  Value::Members nodes;
  for (const engine::TriggerType& type : types.triggers)
    nodes.emplace_back(type.name, node_schema(type, type.fields()));
  return closed_object(nodes, {{"minProperties", Value::from_json("1")}, {"maxProperties", Value::from_json("1")}});
}

Value step_schema(const engine::NodeTypes& types) {
  Value::Members properties = properties_for(engine::fields_of<engine::StepSettings>());
  Value::Members needs;
  Schemas has_node;
  std::vector<std::string_view> bare_names;
  for (const engine::StepType& type : types.steps) {
    const std::vector<Field> fields = type.fields();
    properties.emplace_back(type.name, node_schema(type, fields));
    has_node.push_back(Value::object({{"required", string_list({type.name})}}));
    if (std::ranges::none_of(fields, &Field::required)) bare_names.push_back(type.name);
    for (const Field& field : fields) {
      if (field.form != Field::Form::beside) continue;
      properties.emplace_back(field.name, property_for(field));
      needs.emplace_back(field.name, string_list({type.name}));
    }
  }
  return any_of({closed_object(properties, {{"oneOf", Value::array(has_node)}, {"dependencies", Value::object(needs)}}),
                 Value::object({{"enum", string_list(bare_names)}})});
}

}  // namespace

std::string file_schema(const engine::NodeTypes& types) {
  const Value definitions = Value::object({
      {"trigger", trigger_schema(types)},
      {"step", step_schema(types)},
      {"steps", of_type("array", {{"items", reference_to("step")}})},
      {"text", Value::object({{"type", string_list({"string", "number", "boolean"})}})},
      {"variable", matching(R"(\$\{.+\})")},
      {"template", matching(R"(\{\{)")},
  });
  Value::Members schema{{"$schema", Value::string("http://json-schema.org/draft-07/schema#")},
                        {"title", Value::string("Millrace pipeline file")}};
  for (auto& keyword : closed_object(properties_for(engine::file_fields())).members())
    schema.push_back(std::move(keyword));
  schema.emplace_back("definitions", definitions);
  return pretty_json(Value::object(schema)) + '\n';
}

}  // namespace millrace::admin
