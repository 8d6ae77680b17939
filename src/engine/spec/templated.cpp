#include "engine/spec/templated.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/core.h>

#include "engine/file/loader.hpp"
#include "engine/spec/readers.hpp"

namespace millrace::engine {
namespace {

/// Such as `body.customer`.
bool looks_like_a_field(std::string_view text) {
  constexpr std::array starts{"body.", "attributes.", "meta.", "vars.", "item.", "params.", "error."};
  return std::ranges::any_of(starts, [&](const char* start) { return text.starts_with(start); }) &&
         std::ranges::all_of(
             text, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '.' || letter == '_'; });
}

/// Only a template that is one `{{ }}` can take its `://` from a value.
void require_scheme(const script::Template& url) {
  const std::vector<std::optional<Value>> values(url.expressions().size(), Value::string("://"));
  const Value sample = url.render(values, script::Template::Escape::url).value_or(Value());
  if (sample.bytes().contains("://")) return;
  throw Error(ErrorType::configuration,
              "values inside a URL are percent-encoded, so this one never starts with http:// or https://; write that "
              "before the host, or give the whole URL as one `{{ }}`");
}

}  // namespace

Error undefined_setting(std::string_view name) {
  return {ErrorType::script, fmt::format("`{}` is undefined", name),
          "Check the names in its expression, or give a fallback with `??`."};
}

Templated::Templated(const Input& input) : name_(input.name), type_(input.type) {
  if (type_.kind == FieldKind::expression) {
    Expression expression;
    read(expression, input);
    is_constant_ = false;
    root_ = {.kind = Part::Kind::expression, .first_argument = input.loader.add_arguments({expression.source})};
  } else {
    root_ = read_part(input);
  }
}

Templated::Part Templated::read_part(const Input& input) {
  const Yaml& yaml = input.yaml;
  Part part{.key = yaml.key};
  if (yaml.is(Yaml::Kind::list) || yaml.is(Yaml::Kind::map)) {
    part.kind = yaml.is(Yaml::Kind::list) ? Part::Kind::list : Part::Kind::map;
    for (const Yaml& child : yaml.children) {
      input.loader.report_at(child.at, [&] { part.children.push_back(read_part(input.at(child))); });
    }
    return part;
  }
  script::Template text =
      script::Template::parse(yaml.text, [&](std::string_view plain) { return input.loader.expand(plain); });
  if (text.expressions().empty()) {
    part.constant = value_of(input);
    if (looks_like_a_field(yaml.text)) {
      input.loader.problems.warn(
          yaml.at,
          fmt::format(
              R"(`{0}` is taken as text; for its value write "{{{{ {0} }}}}", or for the text "{{{{ '{0}' }}}}")",
              yaml.text));
    }
  } else {
    is_constant_ = false;
    part.kind = Part::Kind::text;
    part.first_argument = input.loader.add_arguments(text.expressions());
    for (const std::string& expression : text.expressions()) warn_of_variable(expression, input);
    if (type_.kind == FieldKind::url) require_scheme(text);
    part.text = std::move(text);
  }
  return part;
}

Value Templated::render(Arguments arguments) const {
  return render_part(root_, arguments);
}

Value Templated::render_part(const Part& part, Arguments arguments) const {
  std::optional<Value> value;
  switch (part.kind) {
    case Part::Kind::constant: return part.constant;
    case Part::Kind::expression: value = arguments[part.first_argument]; break;
    case Part::Kind::text:
      value = part.text->render(
          arguments.subspan(part.first_argument, part.text->expressions().size()),
          type_.kind == FieldKind::url ? script::Template::Escape::url : script::Template::Escape::none);
      break;
    case Part::Kind::list: {
      std::vector<Value> elements;
      elements.reserve(part.children.size());
      for (const Part& child : part.children) elements.push_back(render_part(child, arguments));
      return Value::array(elements);
    }
    case Part::Kind::map: {
      Value::Members members;
      for (const Part& child : part.children) members.emplace_back(child.key, render_part(child, arguments));
      return Value::object(members);
    }
  }
  if (!value) throw undefined_setting(part.key.empty() ? name_ : part.key);
  return std::move(*value);
}

}  // namespace millrace::engine
