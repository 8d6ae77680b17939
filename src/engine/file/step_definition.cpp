#include "engine/file/step_definition.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/file/loader.hpp"

namespace millrace::engine {
namespace {

bool is_step_setting(std::string_view key) {
  static const std::vector<Field> fields = fields_of<StepSettings>();
  return std::ranges::contains(fields, key, &Field::name);
}

const StepType* find_step_type(const NodeTypes& types, std::string_view name) {
  const auto type = std::ranges::find(types.steps, name, &StepType::name);
  return type == types.steps.end() ? nullptr : &*type;
}

/// Reports a step that names no known node.
void report_missing_node(const Yaml& step, Loader& loader) {
  std::vector<std::string_view> names;
  names.reserve(loader.types.steps.size());
  for (const StepType& type : loader.types.steps) names.push_back(type.name);
  const auto unknown = std::ranges::find_if_not(step.children, is_step_setting, &Yaml::key);
  if (unknown == step.children.end()) {
    loader.problems.error(step.at, "this step does nothing; add a node" + suggestion("", names));
  } else {
    loader.problems.error(unknown->key_at,
                          fmt::format("there is no step `{}`{}", unknown->key, suggestion(unknown->key, names)));
  }
}

/// A step's map, sorted into the node's own settings and those beside it.
struct StepParts {
  const StepType* type = nullptr;
  Yaml node;
  Yaml beside{.kind = Yaml::Kind::map};
};

void move_into_node(Yaml& node, const Yaml& setting, const std::vector<Field>& fields) {
  if (!node.is(Yaml::Kind::map)) {
    Yaml shorthand =
        std::exchange(node, {.kind = Yaml::Kind::map, .at = node.at, .key = node.key, .key_at = node.key_at});
    shorthand.key = std::ranges::find(fields, Field::Form::shorthand, &Field::form)->name;
    node.children.push_back(std::move(shorthand));
  }
  node.children.push_back(setting);
}

/// Reports what belongs beside a node but stands inside it, and takes it out.
void report_settings_inside(Yaml& node, const std::vector<Field>& fields, Loader& loader) {
  if (std::ranges::contains(fields, Field::Form::whole, &Field::form)) return;
  std::erase_if(node.children, [&](const Yaml& child) {
    if (!is_step_setting(child.key) || std::ranges::contains(fields, child.key, &Field::name)) return false;
    loader.problems.error(
        child.key_at,
        fmt::format("`{0}` belongs to the step; put it beside `{1}`, at the same indent", child.key, node.key));
    return true;
  });
}

StepParts split_step(const Yaml& step, Loader& loader) {
  StepParts parts;
  const auto node = std::ranges::find_if(
      step.children, [&](const Yaml& child) { return find_step_type(loader.types, child.key) != nullptr; });
  if (node == step.children.end()) return parts;
  parts.type = find_step_type(loader.types, node->key);
  parts.node = *node;
  const std::vector<Field> fields = parts.type->fields();
  report_settings_inside(parts.node, fields, loader);
  for (const Yaml& child : step.children) {
    if (&child == &*node) continue;
    const auto field = std::ranges::find(fields, child.key, &Field::name);
    if (field != fields.end() && field->form == Field::Form::beside) {
      move_into_node(parts.node, child, fields);
    } else if (field != fields.end() && !is_step_setting(child.key)) {
      loader.problems.error(child.key_at,
                            fmt::format("`{0}` is a setting of `{1}`; indent it under `{1}`", child.key, node->key));
    } else if (find_step_type(loader.types, child.key) != nullptr) {
      loader.problems.error(
          child.key_at, fmt::format("this step is `{}` already; start `{}` with its own `- `", node->key, child.key));
    } else {
      parts.beside.children.push_back(child);
    }
  }
  return parts;
}

void check_step_settings(const StepDefinition& step, const Check& check) {
  if (!step.into.empty() && step.type->result.empty()) {
    check.error("into", fmt::format("`{}` gives no result; remove `into`", step.type->name));
  }
  if (step.into.find_first_of(". ") != std::string::npos) {
    check.error("into", "`into` takes a plain name: `into: customer` gives `vars.customer`");
  }
  if (step.id.empty()) return;
  // An operation that is used twice repeats its ids.
  const auto [first, is_new] = check.loader.pipeline.steps_by_id.emplace(step.id, step.at);
  if (!is_new && first->second != step.at) {
    check.error("id",
                fmt::format("the step on line {} has the id `{}` too; give each its own", first->second.line, step.id));
  }
}

std::shared_ptr<const StepDefinition> read_step(const Input& input) {
  Loader& loader = input.loader;
  Yaml yaml = input.yaml;
  if (yaml.is(Yaml::Kind::scalar)) {
    yaml = {.kind = Yaml::Kind::map, .at = yaml.at, .children = {{.at = yaml.at, .key = yaml.text, .key_at = yaml.at}}};
  }
  if (!yaml.is(Yaml::Kind::map))
    throw Error(ErrorType::configuration, "a step is a map, as in `- filter: body.total > 0`");
  const StepParts parts = split_step(yaml, loader);
  if (parts.type == nullptr) {
    report_missing_node(yaml, loader);
    return nullptr;
  }

  const auto step = std::make_shared<StepDefinition>();
  const Loader::StepScope scope(loader, *step);
  step->type = parts.type;
  step->at = yaml.at;
  loader.report_at(parts.node.at,
                   [&] { step->behaviour = parts.type->read({parts.node, parts.node.key, input.type, loader}); });
  read(static_cast<StepSettings&>(*step), {parts.beside, "step", input.type, loader});
  check_step_settings(*step, {yaml, loader});
  if (!step->is_container()) step->written = parts.node;
  step->label = step->id.empty() ? fmt::format("{}#{}", step->type->name, step->number) : step->id;
  return step;
}

}  // namespace

void StepPolicy::describe(Fields& fields) {
  fields.add("timeout", timeout, "How long one attempt may take.").range(1ms, 12h).defaults_to("30s");
  fields.add("retry_on_fail", retry_on_fail, "How many more attempts follow a failure.").range(0, 100).defaults_to("0");
  fields.add("retry_on_timeout", retry_on_timeout, "How many more attempts follow a timeout.")
      .range(0, 100)
      .defaults_to("0");
  fields
      .add("on_error", on_error,
           "After the last attempt: `fail` the message, `continue` with the next step, `drop` the message, or a "
           "list of steps that takes over and ends the run.")
      .defaults_to("fail");
}

void StepSettings::describe(Fields& fields) {
  fields.add("id", id, "Names the step in logs, metrics, tests and `error.step`.");
  fields.add("description", description, "A note for people.");
  fields.add("into", into, "Puts the step's result in this member of `vars`, and leaves the body alone.");
  policy.describe(fields);
}

void shape(FieldType& type, const OnError& /*member*/) {
  type.kind = FieldKind::steps;
  type.choices = {"fail", "continue", "drop"};
}

void read(OnError& to, const Input& input) {
  if (input.yaml.is(Yaml::Kind::scalar)) {
    read(to.action, input);
    return;
  }
  if (input.yaml.is(Yaml::Kind::list) && input.yaml.children.empty()) {
    throw Error(ErrorType::configuration,
                "with no steps, a message that failed would be thrown away unseen; add one, or write `drop`");
  }
  to.action = OnError::Action::run_steps;
  const bool was_in_handler = std::exchange(input.loader.pipeline.in_error_handler, true);
  input.loader.report_at(input.yaml.at, [&] { read(to.steps, input); });
  input.loader.pipeline.in_error_handler = was_in_handler;
}

void read(StepList& to, const Input& input) {
  if (input.yaml.key.empty() && (input.yaml.is(Yaml::Kind::map) || input.yaml.is(Yaml::Kind::scalar))) {
    throw Error(ErrorType::configuration,
                fmt::format("each entry of `{}` is itself a list of steps; start it with `- - `", input.name));
  }
  read_children(input, Yaml::Kind::list, [&](const Input& child) {
    if (std::shared_ptr<const StepDefinition> step = read_step(child)) to.push_back(std::move(step));
  });
}

}  // namespace millrace::engine
