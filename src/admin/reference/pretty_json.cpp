#include "admin/reference/pretty_json.hpp"

#include "base/json_writer.hpp"

namespace millrace::admin {
namespace {

constexpr std::size_t longest_one_liner = 60;

void append_pretty(std::string& out, const Value& value, const std::string& indent) {
  const bool is_object = value.kind() == Value::Kind::object;
  if (!is_object && value.kind() != Value::Kind::array) {
    out += value.json();
    return;
  }
  Value::Members children = value.members();
  for (Value& element : value.elements()) children.emplace_back("", std::move(element));
  const bool is_short = value.bytes().size() <= longest_one_liner;
  const std::string inner = indent + "  ";
  out += is_object ? '{' : '[';
  std::string_view comma;
  for (const auto& [name, child] : children) {
    out += is_short ? std::string(comma) : std::string(comma.substr(0, 1)) + '\n' + inner;
    if (is_object) out += json_quoted(name) + ": ";
    append_pretty(out, child, inner);
    comma = ", ";
  }
  if (!is_short) out += '\n' + indent;
  out += is_object ? '}' : ']';
}

}  // namespace

std::string pretty_json(const Value& value) {
  std::string out;
  append_pretty(out, value, "");
  return out;
}

}  // namespace millrace::admin
