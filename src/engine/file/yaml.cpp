#include "engine/file/yaml.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "base/text.hpp"

namespace millrace::engine {
namespace {

Position position_of(const YAML::Mark& mark) {
  return {std::max(mark.line, 0) + 1, std::max(mark.column, 0) + 1};
}

/// It comes with text that was pasted from a web page, and cannot be seen.
constexpr std::string_view no_break_space = "\u00A0";
constexpr std::string_view no_break_space_fix = "replace the no-break spaces (U+00A0) with ordinary ones";

/// A fault after which nothing more can be read.
struct Unreadable {
  Position at;
  std::string text;
};

class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::string_view source, Problems& problems) : source_(source), problems_(problems) {}

  Yaml root;

 private:
  struct Open {
    Yaml node;
    YAML::anchor_t anchor;
    std::optional<Yaml> key;
    std::map<std::string, int> lines_by_key;
    std::vector<Yaml> merged;
    /// An unquoted `{{ x }}` reads as a map whose key is a map.
    bool is_bare_template = false;
  };

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add({.at = position_of(mark)}, anchor); }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) throw Unreadable{position_of(mark), "an alias cannot stand inside its own anchor"};
    count(target->second, position_of(mark), open_.size());
    attach(target->second);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const char first = static_cast<std::size_t>(mark.pos) < source_.size() ? source_[mark.pos] : ' ';
    Yaml::Style style = first == '|' || first == '>' ? Yaml::Style::block : Yaml::Style::quoted;
    if (tag == "?") {
      style = Yaml::Style::plain;
    } else if (first == '!' && tag != "tag:yaml.org,2002:str") {
      problems_.error(position_of(mark), "YAML reads a leading `!` as a tag; put the whole value in quotes");
      add({.kind = Yaml::Kind::scalar, .at = position_of(mark), .text = "true"}, anchor);
      return;
    }
    add({.kind = Yaml::Kind::scalar, .at = position_of(mark), .text = value, .style = style}, anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Yaml::Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Yaml::Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  void open(Yaml::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    open_.push_back({.node = {.kind = kind, .at = position_of(mark)}, .anchor = anchor});
    count(open_.back().node, position_of(mark), open_.size());
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    for (Yaml& inherited : closed.merged) {
      if (closed.lines_by_key.emplace(inherited.key, 0).second) closed.node.children.push_back(std::move(inherited));
    }
    if (closed.is_bare_template) {
      problems_.error(closed.node.at, "a value that starts with `{{` must be in quotes, as in \"{{ body.id }}\"");
      // Something that any templated field accepts, so that the one fault gives one problem.
      closed.node = {.kind = Yaml::Kind::scalar, .at = closed.node.at, .text = "{{ body }}"};
    }
    remember(closed.node, closed.anchor);
    attach(std::move(closed.node));
  }

  void add(Yaml leaf, YAML::anchor_t anchor) {
    count(leaf, leaf.at, open_.size());
    remember(leaf, anchor);
    attach(std::move(leaf));
  }

  void remember(const Yaml& node, YAML::anchor_t anchor) {
    if (anchor == YAML::NullAnchor) return;
    count(node, node.at, 0);
    anchors_[anchor] = node;
  }

  void attach(Yaml node) {
    if (open_.empty()) {
      root = std::move(node);
    } else if (Open& parent = open_.back(); parent.node.is(Yaml::Kind::list)) {
      parent.node.children.push_back(std::move(node));
    } else if (parent.key) {
      attach_entry(parent, *std::exchange(parent.key, std::nullopt), std::move(node));
    } else {
      parent.key = std::move(node);
    }
  }

  void attach_entry(Open& map, const Yaml& key, Yaml value) {
    if (key.is(Yaml::Kind::map)) {
      map.is_bare_template = true;
    } else if (!key.is(Yaml::Kind::scalar)) {
      problems_.error(key.at, "a key must be text; put it in quotes");
    } else if (key.text.starts_with(no_break_space)) {
      throw Unreadable{key.at, fmt::format("this line is not indented as it looks; {}", no_break_space_fix)};
    } else if (key.text == "<<" && key.style == Yaml::Style::plain) {
      merge(map, std::move(value));
    } else if (const auto [first, is_new] = map.lines_by_key.emplace(key.text, key.at.line); !is_new) {
      problems_.error(key.at, fmt::format("`{}` is on line {} already; keep one of the two", key.text, first->second));
    } else {
      value.key = key.text;
      value.key_at = key.at;
      // The parser puts an empty value where the next token starts.
      if (value.is(Yaml::Kind::null)) value.at = key.at;
      map.node.children.push_back(std::move(value));
    }
  }

  void merge(Open& map, Yaml source) {
    if (source.is(Yaml::Kind::map)) {
      std::ranges::move(source.children, std::back_inserter(map.merged));
    } else if (source.is(Yaml::Kind::list)) {
      for (Yaml& each : source.children) merge(map, std::move(each));
    } else {
      problems_.error(source.at, "`<<` merges a map; give it an alias, as in `<<: *common`");
    }
  }

  void count(const Yaml& node, Position at, std::size_t depth) {
    bytes_ += node.text.size() + node.key.size();
    if (++nodes_ > Yaml::max_nodes || bytes_ > Yaml::max_text_bytes) {
      throw Unreadable{at, fmt::format("with its aliases written out, the file has over {} values or {} MiB; split it",
                                       Yaml::max_nodes, Yaml::max_text_bytes >> 20U)};
    }
    if (depth > Yaml::max_depth) {
      throw Unreadable{at, fmt::format("the file nests over {} levels deep; flatten it", Yaml::max_depth)};
    }
    for (const Yaml& child : node.children) count(child, at, depth + 1);
  }

  std::string_view source_;
  Problems& problems_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Yaml> anchors_;
  std::size_t nodes_ = 0;
  std::size_t bytes_ = 0;
};

std::string_view likely_fix(std::string_view source, const YAML::Mark& mark) {
  const std::vector<std::string_view> lines = split(source, '\n');
  const std::string_view line = lines[std::clamp<int>(mark.line, 0, static_cast<int>(lines.size()) - 1)];
  if (line.substr(0, line.find_first_not_of(" \t")).contains('\t')) {
    return "indent with spaces, not tabs";
  }
  if (line.starts_with("```")) return "remove Markdown's ``` lines";
  if (source.contains(no_break_space)) return no_break_space_fix;
  if (line.contains("${") || line.contains("{{")) {
    return "put the value that holds `${ }` or `{{ }}` in quotes";
  }
  return "check the indentation and the brackets, and quote a value that holds `: `, ` #`, `?` or brackets";
}

Yaml read_document(std::string_view source, Problems& problems) {
  if (!is_utf8(source) || source.contains('\0')) {
    const std::vector<std::string_view> lines = split(source, '\n');
    const auto bad = std::ranges::find_if_not(lines, is_utf8);
    throw Unreadable{{bad == lines.end() ? 1 : static_cast<int>(bad - lines.begin()) + 1, 1},
                     "the file is not UTF-8; save it as UTF-8"};
  }
  if (!source.contains('\n') && source.contains('\r')) {
    throw Unreadable{{}, "its lines end in CR alone; save it with LF or CR LF line ends"};
  }
  std::istringstream stream{std::string(source)};
  try {
    YAML::Parser parser(stream);
    TreeBuilder first(source, problems);
    TreeBuilder second(source, problems);
    parser.HandleNextDocument(first);
    if (parser.HandleNextDocument(second) && !second.root.is(Yaml::Kind::null)) {
      problems.error(second.root.at, "a second YAML document starts here; join it to the first");
    }
    return std::move(first.root);
  } catch (const YAML::Exception& fault) {
    throw Unreadable{position_of(fault.mark),
                     fmt::format("this is not valid YAML ({}); {}", fault.msg, likely_fix(source, fault.mark))};
  }
}

}  // namespace

const Yaml* Yaml::find(std::string_view name) const {
  if (!is(Kind::map)) return nullptr;
  const auto child = std::ranges::find(children, name, &Yaml::key);
  return child == children.end() ? nullptr : &*child;
}

std::string Yaml::fingerprint() const {
  std::string print = fmt::format("({}{:d}{}:{}{}:{}", static_cast<int>(kind), style == Style::plain, key.size(), key,
                                  text.size(), text);
  for (const Yaml& child : children) print += child.fingerprint();
  return print + ')';
}

std::optional<Yaml> parse_yaml(std::string_view text, Problems& problems) {
  try {
    return read_document(without_byte_order_mark(text), problems);
  } catch (const Unreadable& fault) {
    problems.error(fault.at, fault.text);
    return std::nullopt;
  }
}

}  // namespace millrace::engine
