#include "engine/spec/fields.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "engine/file/loader.hpp"

namespace millrace::engine {

bool Check::has(std::string_view field) const {
  const Yaml* value = yaml.find(field);
  return value != nullptr && !value->is(Yaml::Kind::null);
}

Position Check::position_of(std::string_view field) const {
  return has(field) ? yaml.find(field)->at : yaml.at;
}

void Check::error(std::string_view field, std::string text) const {
  loader.problems.error(position_of(field), std::move(text));
}

void Check::warn(std::string_view field, std::string text) const {
  loader.problems.warn(position_of(field), std::move(text));
}

FieldBuilder& FieldBuilder::required() {
  field_.required = true;
  field_.default_value.reset();
  return *this;
}

FieldBuilder& FieldBuilder::secret() {
  field_.secret = true;
  return *this;
}

FieldBuilder& FieldBuilder::kind(FieldKind kind) {
  field_.type.kind = kind;
  if (kind == FieldKind::expression) field_.type.templated = false;
  return *this;
}

FieldBuilder& FieldBuilder::form(Field::Form form) {
  field_.form = form;
  return *this;
}

FieldBuilder& FieldBuilder::range(double min, double max) {
  field_.type.min = min;
  field_.type.max = max;
  return *this;
}

FieldBuilder& FieldBuilder::one_of(std::vector<std::string_view> choices) {
  if (field_.default_value && !field_.default_value->is_string()) {
    const std::size_t index = parse_number<std::size_t>(field_.default_value->bytes()).value();
    field_.default_value = Value::string(std::string(choices.at(index)));
  }
  field_.type.choices = std::move(choices);
  return kind(FieldKind::choice);
}

FieldBuilder& FieldBuilder::defaults_to(std::string_view note) {
  field_.default_note = note;
  field_.default_value.reset();
  return *this;
}

FieldBuilder Fields::add(Field field, std::function<void(const Input&)> reader) {
  bound_.push_back({std::move(field), std::move(reader)});
  return FieldBuilder(bound_.back().field);
}

std::vector<Field> Fields::list() const {
  std::vector<Field> fields;
  fields.reserve(bound_.size());
  for (const Bound& each : bound_) fields.push_back(each.field);
  return fields;
}

Yaml Fields::written_out(const Input& input) const {
  const Yaml& yaml = input.yaml;
  Yaml map{.kind = Yaml::Kind::map, .at = yaml.key.empty() ? yaml.at : yaml.key_at};
  if (yaml.is(Yaml::Kind::null)) return map;
  for (const Bound& each : bound_) {
    const Field::Form form = each.field.form;
    if (form == Field::Form::whole || (form == Field::Form::shorthand && !yaml.is(Yaml::Kind::map))) {
      map.children.push_back(yaml);
      map.children.back().key = each.field.name;
      return map;
    }
  }
  if (!yaml.is(Yaml::Kind::map)) {
    throw Error(ErrorType::configuration,
                bound_.empty() ? fmt::format("`{}` takes no settings; remove what follows it", input.name)
                               : fmt::format("`{}` must be a map of settings, as in {{{}: ...}}", input.name,
                                             bound_.front().field.name));
  }
  map.children = yaml.children;
  return map;
}

Yaml Fields::read_from(const Input& input) const {
  Yaml map = written_out(input);
  Problems& problems = input.loader.problems;
  std::vector<std::string_view> names;
  names.reserve(bound_.size());
  for (const Bound& each : bound_) names.push_back(each.field.name);

  std::vector<std::string_view> misspelt;
  for (const Yaml& child : map.children) {
    if (std::ranges::contains(names, child.key)) continue;
    problems.error(child.key_at,
                   fmt::format("`{}` has no setting `{}`{}", input.name, child.key, suggestion(child.key, names)));
    misspelt.push_back(nearest_name(child.key, names).value_or(""));
  }

  for (const auto& [field, reader] : bound_) {
    const Yaml* value = map.find(field.name);
    if (value != nullptr && !value->is(Yaml::Kind::null)) {
      const std::string_view name = input.yaml.find(field.name) == nullptr ? input.name : field.name;
      input.loader.report_at(value->at, [&] { reader({*value, name, field.type, input.loader}); });
    } else if (field.required && !std::ranges::contains(misspelt, field.name)) {
      problems.error(map.at, fmt::format("`{}` needs `{}`; add it. {}", input.name, field.name, field.help));
    }
  }
  return map;
}

}  // namespace millrace::engine
