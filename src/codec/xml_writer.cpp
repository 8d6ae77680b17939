#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "base/error.hpp"
#include "codec/encodings.hpp"

namespace millrace::codec {
namespace {

[[noreturn]] void refuse_to_write(std::string_view problem, std::string fix) {
  throw Error(ErrorType::invalid_message, fmt::format("cannot write XML: {}", problem), std::move(fix));
}

std::string_view checked_name(std::string_view name, int depth) {
  const auto starts_name = [](unsigned char byte) { return std::isalpha(byte) != 0 || byte == '_' || byte >= 0x80; };
  const auto continues_name = [&](unsigned char byte) {
    return starts_name(byte) || std::isdigit(byte) != 0 || byte == '-' || byte == '.' || byte == ':';
  };
  if (!name.empty() && starts_name(name.front()) && std::ranges::all_of(name, continues_name)) return name;
  refuse_to_write(depth == 0 ? "`root` is not an XML name" : fmt::format("a key at depth {} is not an XML name", depth),
                  "Start it with a letter, and use only letters, digits, `_`, `-` and `.`.");
}

/// pugixml would write a control character as a reference that no strict reader accepts, and a bare CR that every
/// reader turns into LF.
void append_xml_text(std::string& out, std::string_view text, bool in_attribute) {
  const std::string_view special = in_attribute ? "\r\n\t\"" : "\r";
  for (const char byte : text) {
    if (byte == '&') {
      out += "&amp;";
    } else if (byte == '<') {
      out += "&lt;";
    } else if (byte == '>') {
      out += "&gt;";
    } else if (std::ranges::count(special, byte) > 0) {
      out += fmt::format("&#{};", static_cast<int>(byte));
    } else if (static_cast<unsigned char>(byte) >= ' ' || byte == '\n' || byte == '\t') {
      out += byte;
    } else {
      refuse_to_write("a string holds a control character", "Remove it in an earlier step, or choose a JSON encoding.");
    }
  }
}

void append_element(std::string& out, std::string_view name, const Value& value, int depth) {
  if (depth >= max_nesting) refuse_to_write(fmt::format("it is nested more than {} deep", max_nesting), "Flatten it.");
  if (value.kind() == Value::Kind::array) {
    refuse_to_write("an array has no key to name its elements", "Put the array in an object, as in `{item: [...]}`.");
  }
  const Value::Members members = value.members();
  out.append("<").append(checked_name(name, depth));
  for (const auto& [key, content] : members) {
    if (!key.starts_with('@')) continue;
    out.append(" ").append(checked_name(std::string_view(key).substr(1), depth + 1)).append("=\"");
    append_xml_text(out, content.bytes(), true);
    out += '"';
  }
  out += '>';
  for (const auto& [key, content] : members) {
    if (key == "#text") {
      append_xml_text(out, content.bytes(), false);
    } else if (!key.starts_with('@')) {
      for (const Value& child : records_of(content)) append_element(out, key, child, depth + 1);
    }
  }
  if (value.kind() != Value::Kind::object && value.kind() != Value::Kind::null) {
    append_xml_text(out, value.bytes(), false);
  }
  out.append("</").append(name).append(">");
}

}  // namespace

std::string encode_xml(const Value& value, const Format& format) {
  std::string out;
  append_element(out, format.root, value, 0);
  return out;
}

}  // namespace millrace::codec
