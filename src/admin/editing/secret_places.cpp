#include "admin/editing/secret_places.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.hpp"
#include "engine/file/load.hpp"

namespace millrace::admin {
namespace {

constexpr std::string_view yaml_space = " \t\r\n";

bool is_key_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '-';
}

/// `${NAME}` and `{{ vars.token }}` give nothing away, nor does a `Bearer` before them. A fallback would.
bool only_refers(std::string_view value) {
  value = trim(value);
  for (const std::string_view scheme : {"Bearer ", "Basic "}) {
    if (value.starts_with(scheme)) value.remove_prefix(scheme.size());
  }
  if (value.starts_with("{{")) return value.find("}}") + 2 == value.size();
  return value.empty() || (value.starts_with("${") && value.ends_with('}') &&
                           std::ranges::all_of(value.substr(2, value.size() - 3), is_key_letter));
}

/// The first `#` that is outside quotes, if there is one.
std::size_t start_of_comment(std::string_view line) {
  std::size_t hash = line.find('#');
  const auto is_open = [&](char quote) { return std::ranges::count(line.substr(0, hash), quote) % 2 != 0; };
  while (hash != std::string_view::npos && (is_open('"') || is_open('\''))) hash = line.find('#', hash + 1);
  return hash;
}

class SecretFinder {
 public:
  SecretFinder(std::string_view text, const SecretKeys& keys) : text_(text), keys_(keys) {}

  std::vector<SecretPlace> find() {
    const std::vector<std::string_view> lines = split(without_byte_order_mark(text_), '\n');
    engine::Problems problems;
    const std::optional<engine::Yaml> root = engine::parse_yaml(text_, problems);
    if (root) look_under(*root, lines, false);
    // A faulty text may hold values that the parser passed over, such as that of a repeated key.
    const bool is_sound = root && !problems.has_errors() && !lacks_a_space_;
    for (const std::string_view line : lines) {
      const std::size_t from = is_sound ? start_of_comment(line) : 0;
      if (from != std::string_view::npos) look_along(line, from);
      look_for_url_passwords(line);
    }

    // Of two that start together, the longer holds the other.
    std::ranges::sort(places_, {},
                      [](const SecretPlace& place) { return std::pair(place.start, ~place.spelling.size()); });
    std::vector<SecretPlace> apart;
    for (SecretPlace& place : places_) {
      if (apart.empty() || place.start >= apart.back().start + apart.back().spelling.size()) {
        apart.push_back(std::move(place));
      }
    }
    return apart;
  }

 private:
  std::size_t offset_of(std::string_view part) const { return static_cast<std::size_t>(part.data() - text_.data()); }
  std::size_t first_of(std::string_view letters, std::size_t from) const {
    return std::min(text_.find_first_of(letters, from), text_.size());
  }
  std::size_t first_not_of(std::string_view letters, std::size_t from) const {
    return std::min(text_.find_first_not_of(letters, from), text_.size());
  }
  bool is_at(std::size_t offset, std::string_view letters) const {
    return offset < text_.size() && letters.contains(text_[offset]);
  }

  void note(std::size_t start, std::size_t end, std::string value) {
    if (end > start && !only_refers(value))
      places_.push_back({start, text_.substr(start, end - start), std::move(value)});
  }

  /// Past an anchor or a tag.
  std::size_t start_of_scalar(std::size_t offset) const {
    while (is_at(offset, "&") || text_.substr(offset).starts_with("!!"))
      offset = first_not_of(yaml_space, first_of(yaml_space, offset));
    return offset;
  }

  std::size_t end_of_quoted(std::size_t start) const {
    const char quote = text_[start];
    for (std::size_t offset = start + 1; offset < text_.size(); ++offset) {
      if (quote == '"' ? text_[offset] == '\\' : text_.substr(offset).starts_with("''")) {
        ++offset;
      } else if (text_[offset] == quote) {
        return offset + 1;
      }
    }
    return first_of("\r\n", start);
  }

  /// With no quotes there are no escapes, so the spelling has the value's letters, with other spaces between them.
  std::size_t end_of_scalar(std::size_t start, std::string_view value) const {
    if (is_at(start, "\"'")) return end_of_quoted(start);
    std::size_t end = is_at(start, "|>") ? first_of("\r\n", start) : start;
    for (const char letter : value) {
      if (!yaml_space.contains(letter)) end = first_not_of(yaml_space, end) + 1;
    }
    return std::min(end, text_.size());
  }

  /// `token:abc` is one word to YAML.
  bool runs_into_value(std::string_view word) const {
    const std::string_view key = word.substr(0, word.find(':'));
    return key.size() < word.size() && std::ranges::all_of(key, is_key_letter) && keys_.contains(key);
  }

  void look_under(const engine::Yaml& parent, const std::vector<std::string_view>& lines, bool is_step) {
    for (const engine::Yaml& node : parent.children) {
      // The values of `set` are expressions.
      if (is_step && node.key == "set") continue;
      lacks_a_space_ = lacks_a_space_ || runs_into_value(node.key) || runs_into_value(node.text);
      look_under(node, lines, parent.is(engine::Yaml::Kind::list));
      if (keys_.contains(node.key)) note_if_scalar(node, lines);
      if (!keys_.is_map_of_secrets(parent.key, node.key)) continue;
      for (const engine::Yaml& entry : node.children) note_if_scalar(entry, lines);
    }
  }

  void note_if_scalar(const engine::Yaml& node, const std::vector<std::string_view>& lines) {
    if (!node.is(engine::Yaml::Kind::scalar)) return;
    const std::size_t start =
        start_of_scalar(std::min(offset_of(lines.at(node.at.line - 1)) + node.at.column - 1, text_.size()));
    note(start, end_of_scalar(start, node.text), node.text);
  }

  /// By eye, as it were, for where the parser is no help.
  void look_along(std::string_view line, std::size_t from) {
    for (std::size_t colon = line.find(':', from); colon != std::string_view::npos; colon = line.find(':', colon + 1)) {
      std::string_view key = line.substr(0, colon);
      key = key.substr(0, key.find_last_not_of("\"' ") + 1);
      key.remove_prefix(std::find_if_not(key.rbegin(), key.rend(), is_key_letter).base() - key.begin());
      // The end of a sentence is no key.
      const std::size_t before = line.substr(0, offset_of(key) - offset_of(line)).find_last_not_of(" \t\"'");
      if (keys_.contains(key) &&
          (before == std::string_view::npos || !is_key_letter(line[before]) || line[before] == '-')) {
        note_by_eye(offset_of(line) + colon + 1, offset_of(key) - offset_of(line), line.rfind('{', colon) < colon);
      }
    }
  }

  void note_by_eye(std::size_t after_colon, std::size_t key_column, bool in_braces) {
    std::size_t start = start_of_scalar(first_not_of(" \t", after_colon));
    if (is_at(start, "*")) {
      const std::string_view name = text_.substr(start + 1, first_of(" \t\r\n,}", start) - start - 1);
      const std::size_t anchor = text_.find("&" + std::string(name) + " ");
      if (anchor != std::string_view::npos) start = start_of_scalar(anchor);
    }
    const bool starts_below = is_at(start, "|>\r\n");
    std::size_t end = first_of("\r\n", start);
    if (is_at(start, "\"'")) {
      end = std::min(end_of_quoted(start), end);
    } else if (starts_below) {
      end = end_of_deeper_lines(end, key_column);
      start = first_not_of(yaml_space, start);
    } else {
      end = std::min(end, text_.find(" #", start));
      if (in_braces)
        end = std::min(end, first_of(",}", text_.substr(start).starts_with("${") ? first_of("}", start) + 1 : start));
    }
    if (end <= start) return;
    const std::string_view spelling = trim(text_.substr(start, end - start));
    engine::Problems ignored;
    const std::optional<engine::Yaml> scalar = engine::parse_yaml(spelling, ignored);
    const bool is_scalar = scalar && scalar->is(engine::Yaml::Kind::scalar);
    // A pipeline or a queue may be called `token`.
    if (!is_scalar && scalar && scalar->is(engine::Yaml::Kind::map)) return;
    note(start, start + spelling.size(), is_scalar ? scalar->text : std::string(spelling));
  }

  std::size_t end_of_deeper_lines(std::size_t end, std::size_t column) const {
    for (;;) {
      const std::size_t next = first_not_of(yaml_space, end);
      if (next == text_.size() || next - text_.rfind('\n', next) - 1 <= column) return end;
      end = first_of("\r\n", next);
    }
  }

  void look_for_url_passwords(std::string_view line) {
    for (std::size_t at = line.find("://"); at != std::string_view::npos; at = line.find("://", at + 1)) {
      std::string_view user = line.substr(at + 3);
      user = user.substr(0, user.find_first_of("/ \t\"'"));
      if (!user.contains('@')) continue;
      user = user.substr(0, user.rfind('@'));
      if (!user.contains(':')) continue;
      const std::string_view password = user.substr(user.find(':') + 1);
      note(offset_of(password), offset_of(password) + password.size(), std::string(password));
    }
  }

  std::string_view text_;
  const SecretKeys& keys_;
  std::vector<SecretPlace> places_;
  bool lacks_a_space_ = false;
};

}  // namespace

SecretKeys::SecretKeys(const engine::NodeTypes& types) {
  collect("", engine::file_fields());
  for (const engine::TriggerType& type : types.triggers) collect(type.name, type.fields());
  for (const engine::StepType& type : types.steps) collect(type.name, type.fields());
}

void SecretKeys::collect(std::string_view owner, const std::vector<engine::Field>& fields) {
  for (const engine::Field& field : fields) {
    if (field.secret && field.type.kind == engine::FieldKind::map) {
      maps_.emplace(owner, field.name);
    } else if (field.secret) {
      from_specs_.emplace(field.name);
    }
    collect(field.name, field.type.fields);
    for (const engine::FieldType& element : field.type.element) collect(field.name, element.fields);
  }
}

bool SecretKeys::is_map_of_secrets(const std::string& owner, const std::string& key) const {
  return maps_.contains({owner, key});
}

bool SecretKeys::contains(std::string_view key) const {
  constexpr std::array<std::string_view, 8> endings{"password", "secret",     "token",         "api_key",
                                                    "apikey",   "access_key", "authorization", "cookie"};
  std::string name = to_lower(key);
  std::ranges::replace(name, '-', '_');
  return from_specs_.contains(name) ||
         std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

std::vector<SecretPlace> find_secrets(std::string_view text, const SecretKeys& keys) {
  return SecretFinder(text, keys).find();
}

}  // namespace millrace::admin
