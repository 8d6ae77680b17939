#include "script/usage.hpp"

#include <algorithm>
#include <cctype>

namespace millrace::script {
namespace {

bool is_word_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_' || character == '$';
}

std::string_view leading_word(std::string_view text) {
  return text.substr(0, std::find_if_not(text.begin(), text.end(), is_word_character) - text.begin());
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool holds(std::string_view text, std::string_view part) {
  return text.contains(part);
}

/// The keywords and built-ins that change an object, and the ways to reach such a built-in without naming it.
bool may_mutate(std::string_view word) {
  return word.starts_with("__") || is_among(word, {"delete",
                                                   "for",
                                                   "class",
                                                   "push",
                                                   "pop",
                                                   "shift",
                                                   "unshift",
                                                   "splice",
                                                   "sort",
                                                   "reverse",
                                                   "fill",
                                                   "copyWithin",
                                                   "captureStackTrace",
                                                   "Object",
                                                   "Reflect",
                                                   "globalThis",
                                                   "constructor",
                                                   "prototype",
                                                   "call",
                                                   "apply",
                                                   "bind"});
}

bool has_assignment(std::string_view source) {
  for (const std::string_view sign : {"++", "--", "<<=", ">>="}) {
    if (holds(source, sign)) return true;
  }
  for (std::size_t at = source.find('='); at != std::string_view::npos; at = source.find('=', at + 1)) {
    const bool ends_comparison = at > 0 && holds("=!<>", source.substr(at - 1, 1));
    if (!ends_comparison && !is_among(source.substr(at, 2), {"==", "=>"})) return true;
  }
  return false;
}

/// As in `body.items[name]()`.
bool may_call_by_computed_name(std::string_view source) {
  if (source.find_first_of("(`") == std::string_view::npos) return false;
  for (std::size_t at = source.find('['); at != std::string_view::npos; at = source.find('[', at + 1)) {
    const std::size_t end = source.find_first_not_of("0123456789", at + 1);
    if (end == std::string_view::npos || source[end] != ']') return true;
  }
  return false;
}

/// The name in `.name` or `?.name`, unless it is one that objects inherit: those methods see the whole object.
std::optional<std::string_view> plain_member(std::string_view rest) {
  if (rest.starts_with('?')) rest.remove_prefix(1);
  if (!rest.starts_with('.')) return std::nullopt;
  const std::string_view name = leading_word(rest.substr(1));
  const std::string_view after = rest.substr(1 + name.size());
  const bool goes_on_past_ascii = !after.empty() && static_cast<unsigned char>(after.front()) >= 0x80;
  const bool inherited =
      name.starts_with("__") || is_among(name, {"constructor", "hasOwnProperty", "isPrototypeOf",
                                                "propertyIsEnumerable", "toLocaleString", "toString", "valueOf"});
  if (name.empty() || goes_on_past_ascii || inherited) return std::nullopt;
  return name;
}

void note_variable(Usage& usage, std::string_view word, std::string_view rest) {
  usage.reads.attributes |= word == "attributes";
  usage.reads.meta |= word == "meta";
  usage.reads.vars |= word == "vars";
  usage.reads.locals |= is_among(word, {"error", "item", "index"});
  usage.reads.params |= word == "params";
  if (word != "body") return;
  usage.reads.body = true;
  const std::optional<std::string_view> member = plain_member(rest);
  if (!member) usage.body_members.reset();
  if (usage.body_members) usage.body_members->emplace(*member);
}

}  // namespace

Usage usage_of(std::string_view source) {
  // Either can reach a variable without spelling its name.
  if (holds(source, "\\u") || holds(source, "arguments")) {
    return {.reads = {.body = true, .attributes = true, .meta = true, .vars = true, .locals = true, .params = true},
            .mutates = true};
  }
  Usage usage{.body_members = std::set<std::string>(),
              .mutates = has_assignment(source) || may_call_by_computed_name(source)};
  for (std::size_t at = 0; at < source.size();) {
    const std::string_view word = leading_word(source.substr(at));
    const std::string_view before = source.substr(0, at);
    at += std::max<std::size_t>(word.size(), 1);
    if (word.empty()) continue;
    usage.mutates |= may_mutate(word);
    const bool is_property = before.ends_with('.') && !before.ends_with("..");
    if (!is_property) note_variable(usage, word, source.substr(at));
  }
  if (usage.mutates && usage.reads.body) usage.body_members.reset();
  return usage;
}

}  // namespace millrace::script
