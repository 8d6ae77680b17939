#pragma once

#include <string>

#include "base/value.hpp"

namespace millrace::admin {

/// Indented, with each short array or object on one line. No line break follows it.
std::string pretty_json(const Value& value);

}  // namespace millrace::admin
