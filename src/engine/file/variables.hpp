#pragma once

#include <string>
#include <string_view>

#include "base/environment.hpp"

namespace millrace::engine {

/// Replaces each `${NAME}` and `${NAME:-fallback}`; `$${` stands for `${`. Throws for a variable that is not set.
std::string expand_variables(std::string_view text, const Environment& environment);

}  // namespace millrace::engine
