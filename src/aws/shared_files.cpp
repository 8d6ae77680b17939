#include "aws/shared_files.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"

namespace millrace::aws {
namespace {

enum class FileKind { config, credentials };

std::string locate(const Environment& environment, const std::string& variable, const std::string& usual) {
  std::string path = environment(variable).value_or("");
  if (path.empty()) path = usual;
  if (!path.starts_with("~/")) return path;
  const std::optional<std::string> home = environment("HOME");
  return home ? *home + path.substr(1) : path;
}

/// `[profile  "a b"]` is `profile a b`. The credentials file, and the default profile, leave the first word out.
std::string section_key(std::string_view title, FileKind kind) {
  if (kind == FileKind::credentials || title == "default") return "profile " + std::string(title);
  const std::string_view word = title.substr(0, title.find_first_of(" \t"));
  std::string_view name = trim(title.substr(word.size()));
  if (name.size() >= 2 && (name.front() == '"' || name.front() == '\'') && name.back() == name.front()) {
    name = name.substr(1, name.size() - 2);
  }
  return fmt::format("{} {}", word, name);
}

/// No key, name or URL has a space before `#` or `;`. A command may.
std::string_view without_comment(const std::string& key, std::string_view value) {
  if (key == "credential_process") return value;
  return trim(value.substr(0, std::min(value.find(" #"), value.find(" ;"))));
}

/// AWS's dialect nests keys by indenting them, and has longer titles and lines than INI libraries take.
void read_sections(const std::string& path, FileKind kind, std::map<std::string, Section>& sections) {
  std::error_code unreachable;
  if (!std::filesystem::exists(path, unreachable)) return;
  const std::string text = read_file(path);
  Section* section = nullptr;
  std::string parent;
  std::size_t parent_indent = 0;
  int number = 0;
  for (const std::string_view raw : split(without_byte_order_mark(text), '\n')) {
    ++number;
    const std::string_view line = trim(raw);
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
    if (line.starts_with('[') && line.contains(']')) {
      const std::string key = section_key(trim(line.substr(1, line.find(']') - 1)), kind);
      section = &sections[key];
      section->name = key.substr(key.find(' ') + 1);
      parent.clear();
      continue;
    }
    const std::size_t equals = line.find_first_of("=:");
    if (section == nullptr || equals == std::string_view::npos) {
      throw Error(ErrorType::configuration, fmt::format("{}:{}: this line cannot be read", path, number),
                  "Write `[NAME]`, or `key = value` below one.");
    }
    const std::string key = to_lower(trim(line.substr(0, equals)));
    const std::string_view value = without_comment(key, trim(line.substr(equals + 1)));
    const std::size_t indent = raw.find_first_not_of(" \t");
    if (indent <= parent_indent) parent.clear();
    section->values[parent + key] = value;
    if (parent.empty() && value.empty()) {
      parent = key + ".";
      parent_indent = indent;
    }
  }
}

}  // namespace

std::string Section::get(const std::string& key) const {
  const auto found = values.find(key);
  return found == values.end() ? "" : found->second;
}

SharedFiles::SharedFiles(const Environment& environment)
    : config_path_(locate(environment, "AWS_CONFIG_FILE", "~/.aws/config")),
      credentials_path_(locate(environment, "AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials")) {
  read_sections(config_path_, FileKind::config, sections_);
  read_sections(credentials_path_, FileKind::credentials, sections_);
}

std::optional<Section> SharedFiles::profile(const std::string& name) const {
  const auto found = sections_.find("profile " + name);
  return found == sections_.end() ? std::nullopt : std::optional(found->second);
}

Section SharedFiles::required_profile(const std::string& name) const {
  if (std::optional<Section> found = profile(name)) return std::move(*found);
  throw Error(ErrorType::configuration,
              fmt::format("the profile `{}` is in neither {} nor {}", name, config_path_, credentials_path_),
              fmt::format("Check its name; in the config file its title is `[profile {}]`.", name));
}

Section SharedFiles::services(const std::string& name) const {
  const auto found = sections_.find("services " + name);
  return found == sections_.end() ? Section{} : found->second;
}

}  // namespace millrace::aws
