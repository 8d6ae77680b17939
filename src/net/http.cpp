#include "net/http.hpp"

#include "base/text.hpp"

namespace millrace::net {

std::optional<std::string_view> find_header(const Headers& headers, std::string_view name) {
  for (const auto& [candidate, value] : headers) {
    if (equal_ignoring_case(candidate, name)) return value;
  }
  return std::nullopt;
}

}  // namespace millrace::net
