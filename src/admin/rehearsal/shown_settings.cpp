#include "admin/rehearsal/shown_settings.hpp"

#include <algorithm>

namespace millrace::admin {
namespace {

using engine::Yaml;

Value shown_scalar(const Yaml& yaml, const engine::Field& field, const engine::Call& call) {
  const script::Template text =
      field.type.templated || (!field.type.element.empty() && field.type.element.front().templated)
          ? script::Template::parse(yaml.text)
          : script::Template();
  if (text.expressions().empty()) return engine::scalar_value(yaml.text, yaml.style);
  const std::vector<std::string>& all = call.step.arguments;
  std::vector<std::optional<Value>> values;
  for (const std::string& expression : text.expressions()) {
    const std::size_t index = std::ranges::find(all, expression) - all.begin();
    values.push_back(index < call.arguments.size() ? call.arguments[index] : std::nullopt);
  }
  using Escape = script::Template::Escape;
  const std::optional<Value> value =
      text.render(values, field.type.kind == engine::FieldKind::url ? Escape::url : Escape::none);
  if (!value) throw engine::undefined_setting(yaml.key.empty() ? field.name : yaml.key);
  return *value;
}

Value shown_value(const Yaml& yaml, const engine::Field& field, const engine::Call& call) {
  return engine::value_with(yaml, [&](const Yaml& scalar) { return shown_scalar(scalar, field, call); });
}

}  // namespace

bool has_side_effects(const engine::StepDefinition& step) {
  const engine::StepKind kind = step.type->kind;
  return (kind == engine::StepKind::action || kind == engine::StepKind::batched_action) && step.type->name != "respond";
}

Value shown_settings(const engine::Call& call) {
  const Yaml& written = call.step.written;
  Value::Members shown;
  for (const engine::Field& field : call.step.type->fields()) {
    const bool is_short = field.form == engine::Field::Form::shorthand && !written.is(Yaml::Kind::map);
    const Yaml* yaml = is_short || field.form == engine::Field::Form::whole ? &written : written.find(field.name);
    if (yaml == nullptr || yaml->is(Yaml::Kind::null) || field.secret) continue;
    shown.emplace_back(field.name, shown_value(*yaml, field, call));
  }
  return Value::object(shown);
}

}  // namespace millrace::admin
