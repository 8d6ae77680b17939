#pragma once

#include <string>

#include "base/value.hpp"

namespace millrace::admin {

/// Lines that start with `- ` for what was expected, `+ ` for what was found, and spaces for what stands near them.
/// Empty if the two mean the same, whatever the order of their keys and the spelling of their numbers.
std::string difference(const Value& expected, const Value& actual);

/// `actual` without the members, at any depth, that `pattern` does not have.
Value trimmed_to(const Value& pattern, const Value& actual);

}  // namespace millrace::admin
