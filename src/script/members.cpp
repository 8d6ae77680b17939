#include "script/members.hpp"

#include <algorithm>

#include <simdjson.h>

#include "base/text.hpp"

namespace millrace::script {
namespace {

/// `text` starts with a JSON string. Gives it, quotes included.
std::string_view leading_string(std::string_view text) {
  std::size_t end = 1;
  while (text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return text.substr(0, end + 1);
}

/// `member` starts at a key, and runs through the comma or the brace after its value.
void keep_if_wanted(std::string_view member, std::span<const Plan::Member> wanted, std::vector<MemberText>& found) {
  const std::string_view key = leading_string(member);
  std::string_view name = key.substr(1, key.size() - 2);
  Value unescaped;
  if (name.contains('\\')) {
    unescaped = Value::from_json(std::string(key));
    name = unescaped.bytes();
  }
  const auto match =
      std::find_if(wanted.begin(), wanted.end(), [name](const Plan::Member& each) { return each.name == name; });
  if (match == wanted.end()) return;
  std::string_view value = trim(member.substr(member.find(':', key.size()) + 1));
  value.remove_suffix(1);
  found.push_back({.index = static_cast<std::size_t>(match - wanted.begin()), .value = trim(value)});
}

const MemberText* find_by_index(std::span<const MemberText> members, std::size_t index) {
  const auto match =
      std::find_if(members.begin(), members.end(), [index](const MemberText& each) { return each.index == index; });
  return match == members.end() ? nullptr : &*match;
}

}  // namespace

std::vector<MemberText> find_members(std::string_view object, std::span<const Plan::Member> wanted) {
  // simdjson reads past the end of its input, so it gets a padded copy.
  thread_local std::string padded;
  thread_local simdjson::ondemand::parser parser;
  padded.assign(object).append(simdjson::SIMDJSON_PADDING, ' ');
  simdjson::ondemand::document document = parser.iterate(padded.data(), object.size(), padded.size());

  std::vector<MemberText> found;
  std::size_t start = 0;
  for (simdjson::ondemand::field field : document.get_object()) {
    const std::size_t next = field.key().raw() - 1 - padded.data();
    if (start != 0) keep_if_wanted(object.substr(start, next - start), wanted, found);
    start = next;
  }
  if (start != 0) keep_if_wanted(object.substr(start), wanted, found);
  return found;
}

void append_object(std::string& out, std::span<const Plan::Member> names, std::span<const MemberText> members) {
  out += '{';
  for (const MemberText& member : members) {
    if (&member != members.data()) out += ',';
    out.append(names[member.index].key).append(member.value);
  }
  out += '}';
}

std::string splice_members(std::string_view object, std::span<const Plan::Member> names,
                           std::span<const MemberText> found, std::span<const MemberText> changes) {
  std::size_t size = object.size();
  for (const MemberText& change : changes) size += names[change.index].key.size() + change.value.size() + 1;
  std::string out;
  out.reserve(size);

  std::size_t copied = 0;
  for (const MemberText& member : found) {
    const MemberText* change = find_by_index(changes, member.index);
    if (change == nullptr) continue;
    const std::size_t start = member.value.data() - object.data();
    out.append(object.substr(copied, start - copied)).append(change->value);
    copied = start + member.value.size();
  }
  const std::size_t end_of_members = trim(object.substr(0, object.size() - 1)).size();
  out.append(object.substr(copied, end_of_members - copied));
  for (const MemberText& change : changes) {
    if (find_by_index(found, change.index) != nullptr) continue;
    if (out.size() > 1) out += ',';
    out.append(names[change.index].key).append(change.value);
  }
  out.append(object.substr(end_of_members));
  return out;
}

}  // namespace millrace::script
