#include "engine/file/operation.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/file/loader.hpp"

namespace millrace::engine {

void shape(FieldType& type, const Parameters& /*member*/) {
  type.kind = FieldKind::value;
}

void read(Parameters& to, const Input& input) {
  const bool is_list = input.yaml.is(Yaml::Kind::list);
  read_children(input, is_list ? Yaml::Kind::list : Yaml::Kind::map, [&](const Input& child) {
    if (is_list) {
      read(to.emplace_back().first, child);
    } else {
      to.emplace_back(child.yaml.key, child.yaml.is(Yaml::Kind::null) ? std::nullopt : std::optional(value_of(child)));
    }
  });
}

void Operation::describe(Fields& fields) {
  fields.add("description", description, "A note for people.");
  fields.add("params", params,
             "What `with` gives and the steps read as `params.NAME`: a list of names, or a map of names to defaults.");
  fields.add("steps", steps, "What it does.").required();
}

Operation read_operation(const std::string& name, Loader& loader) {
  const Yaml* yaml = loader.operations == nullptr ? nullptr : loader.operations->find(name);
  if (yaml == nullptr) {
    std::vector<std::string_view> names;
    if (loader.operations != nullptr) {
      for (const Yaml& operation : loader.operations->children) names.push_back(operation.key);
    }
    throw Error(ErrorType::configuration, fmt::format("`operations` has no `{}`{}", name,
                                                      names.empty() ? "; add it there" : suggestion(name, names)));
  }
  std::vector<std::string>& entered = loader.pipeline.operations_entered;
  if (std::ranges::contains(entered, name)) {
    throw Error(ErrorType::configuration,
                fmt::format("the operation `{}` uses itself; loop with `for_each` instead", name));
  }
  loader.operations_used.insert(name);
  loader.pipeline.fingerprint += yaml->fingerprint();
  Operation operation;
  entered.push_back(name);
  loader.report_at(yaml->at, [&] { read(operation, {*yaml, name, FieldType{}, loader}); });
  entered.pop_back();
  return operation;
}

}  // namespace millrace::engine
