#include "admin/rehearsal/stand_in_variables.hpp"

#include "engine/file/yaml.hpp"

namespace millrace::admin {
namespace {

std::string stand_in_for(const std::string& name, const engine::Yaml& scalar, bool in_queues) {
  const bool leads = scalar.text.starts_with("${" + name + "}");
  if (leads && in_queues && scalar.key == "url") return "https://sqs.invalid/000000000000/" + name;
  if (leads && in_queues && scalar.key == "arn") return "arn:aws:sqs:us-east-1:000000000000:" + name;
  if (leads && (scalar.key == "url" || scalar.key == "http")) return "http://stand-in.invalid";
  return name;
}

void collect_stand_ins(const engine::Yaml& yaml, bool in_queues, const Environment& environment,
                       std::map<std::string, std::string>& found) {
  for (const engine::Yaml& child : yaml.children) collect_stand_ins(child, in_queues, environment, found);
  const std::string& text = yaml.text;
  for (std::size_t start = text.find("${"); start != std::string::npos; start = text.find("${", start + 2)) {
    const std::size_t end = text.find_first_of(":}$", start + 2);
    if (end == std::string::npos || text[end] != '}') continue;
    const std::string name = text.substr(start + 2, end - start - 2);
    if (!environment(name)) found.emplace(name, stand_in_for(name, yaml, in_queues));
  }
}

}  // namespace

std::map<std::string, std::string> stand_in_variables(std::string_view text, const Environment& environment) {
  std::map<std::string, std::string> found;
  engine::Problems ignored;
  const engine::Yaml root = engine::parse_yaml(text, ignored).value_or(engine::Yaml());
  for (const engine::Yaml& section : root.children)
    collect_stand_ins(section, section.key == "queues", environment, found);
  return found;
}

}  // namespace millrace::admin
