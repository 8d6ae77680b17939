#include "engine/message.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace millrace::engine {

bool Message::sends_json() const {
  return !body_.is_string() && (!verbatim_ || !trim(without_byte_order_mark(verbatim_->bytes())).starts_with('<'));
}

Value with_member(const Value& object, std::string_view name, Value value) {
  Value::Members members = object.members();
  const auto existing = std::ranges::find(members, name, &Value::Members::value_type::first);
  if (existing == members.end()) {
    members.emplace_back(name, std::move(value));
  } else {
    existing->second = std::move(value);
  }
  return Value::object(members);
}

}  // namespace millrace::engine
