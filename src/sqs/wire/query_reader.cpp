#include <map>

#include <fmt/core.h>

#include "base/text.hpp"
#include "sqs/errors.hpp"
#include "sqs/wire/query.hpp"

namespace millrace::sqs::wire {
namespace {

/// A field of the form, by what is left of its name at some depth: `Entry.1.Id`, then `Id`.
struct Parameter {
  std::string_view path;
  std::string* value;
};

/// Takes `step`, and the dot after it, off the front of `path`, if it is there.
bool take_step(std::string_view& path, std::string_view step) {
  if (path.substr(0, path.find('.')) != step) return false;
  path.remove_prefix(std::min(step.size() + 1, path.size()));
  return true;
}

/// AWS lets the only item of a list go without an index.
std::size_t take_index(std::string_view& path) {
  const std::string_view step = path.substr(0, path.find('.'));
  const std::optional<std::size_t> index = parse_number<std::size_t>(step);
  if (index) take_step(path, step);
  return index.value_or(1);
}

class QueryReader final : public Fields {
 public:
  void add(Parameter parameter) { parameters_.push_back(parameter); }

  void text(std::string_view name, std::string& value) override {
    if (std::string* found = find(name)) value = std::move(*found);
  }
  void text(std::string_view name, std::optional<std::string>& value) override {
    if (std::string* found = find(name)) value = std::move(*found);
  }
  void number(std::string_view name, std::optional<int>& value) override { read_number(name, value); }
  void number(std::string_view name, std::optional<std::int64_t>& value) override { read_number(name, value); }
  void flag(std::string_view name, bool& value) override {
    if (const std::string* found = find(name)) value = *found == "true";
  }
  void texts(const Names& names, std::vector<std::string>& values) override {
    for (auto& [index, item] : items(names)) {
      // An empty list travels as its name with no value.
      if (std::string value = item.take(""); !value.empty()) values.push_back(std::move(value));
    }
  }
  void map(const Names& names, StringMap& values) override {
    for (auto& [index, item] : items(names)) {
      if (item.find(names.key) != nullptr) values[item.take(names.key)] = item.take("Value");
    }
  }
  void map(const Names& names, MessageAttributes& values) override {
    for (auto& [index, item] : items(names)) {
      if (item.find("") != nullptr) continue;
      AttributeValue attribute;
      QueryReader value = item.within("Value");
      describe(value, attribute);
      const auto [place, added] = values.emplace(item.take(names.key), std::move(attribute).decode());
      if (added) continue;
      throw make_error("InvalidParameterValue",
                       fmt::format("Message (user) attribute name '{}' already exists.", place->first));
    }
  }
  void map(const Names& names, SystemAttributes& values) override {
    for (auto& [index, item] : items(names)) set_attribute(values, item.take(names.key), item.take("Value"));
  }
  void list(const Names& names, std::size_t /*size*/, const DescribeItem& describe_item) override {
    std::size_t count = 0;
    for (auto& [index, item] : items(names)) {
      if (item.find("") == nullptr) describe_item(item, count++);
    }
  }

 private:
  std::string* find(std::string_view name) const {
    for (const Parameter& parameter : parameters_) {
      if (parameter.path == name) return parameter.value;
    }
    return nullptr;
  }

  std::string take(std::string_view name) {
    std::string value;
    text(name, value);
    return value;
  }

  template <class Integer>
  void read_number(std::string_view name, std::optional<Integer>& value) const {
    const std::string* found = find(name);
    if (found == nullptr) return;
    value = parse_number<Integer>(*found);
    if (!value) throw malformed(fmt::format("{} must be a whole number.", name));
  }

  QueryReader within(std::string_view step) const {
    QueryReader inner;
    for (Parameter parameter : parameters_) {
      if (take_step(parameter.path, step)) inner.add(parameter);
    }
    return inner;
  }

  /// Some SDKs build Query requests from the JSON model, and so send `Tags.member.1` or `Tags.entry.1` for `Tag.1`.
  std::map<std::size_t, QueryReader> items(const Names& names) const {
    std::map<std::size_t, QueryReader> found;
    for (Parameter parameter : parameters_) {
      const std::string_view name = parameter.path.substr(0, parameter.path.find('.'));
      // CreateQueue's `tags` is spelled both ways.
      if (name != names.item && !equal_ignoring_case(name, names.json)) continue;
      take_step(parameter.path, name);
      if (!take_step(parameter.path, "member")) take_step(parameter.path, "entry");
      const std::size_t index = take_index(parameter.path);
      found[index].add(parameter);
    }
    return found;
  }

  std::vector<Parameter> parameters_;
};

}  // namespace

void read_query(net::FormFields& form, const Description& description) {
  QueryReader reader;
  for (auto& [name, value] : form) {
    if (!is_utf8(name) || !is_utf8(value)) throw malformed("A parameter is not UTF-8.");
    reader.add({name, &value});
  }
  description(reader);
}

}  // namespace millrace::sqs::wire
