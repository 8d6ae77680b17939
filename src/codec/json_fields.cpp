#include "codec/json_fields.hpp"

#include "codec/codec.hpp"

namespace millrace::codec {

JsonFields JsonFields::parse(const Value& body) {
  return JsonFields(decode(body, {.encoding = Encoding::automatic}).front());
}

Value JsonFields::value(std::string_view name) const {
  for (const auto& [key, content] : members_) {
    if (key == name) return content;
  }
  return {};
}

std::string JsonFields::text(std::string_view name) const {
  const Value found = value(name);
  return found.is_string() ? std::string(found.bytes()) : std::string();
}

}  // namespace millrace::codec
