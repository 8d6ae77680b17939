#pragma once

#include <optional>
#include <string_view>

#include "base/value.hpp"

namespace millrace {

/// `text` with every digit, if it is a number as JSON spells them. `007` and `+1` are not.
std::optional<Value> json_number(std::string_view text);

}  // namespace millrace
