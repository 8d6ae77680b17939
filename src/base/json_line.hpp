#pragma once

#include <string>

#include "base/value.hpp"

namespace millrace {

/// `value` as JSON with no line break in it, and none after it.
std::string json_line(const Value& value);

}  // namespace millrace
