#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace millrace::script {

/// Names of members and indexes of elements. The first is always a name.
using Path = std::vector<std::variant<std::string, std::uint32_t>>;

/// Reads `total`, `customer.name`, `items[0].sku` or `labels["app.kubernetes.io"]`. Throws on anything else.
Path parse_path(std::string_view text);

}  // namespace millrace::script
