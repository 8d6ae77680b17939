#pragma once

#include <map>
#include <string>

#include "base/environment.hpp"

namespace millrace::admin {

/// A made-up value for each variable that the file's text needs and `environment` lacks, so that tests need no secrets.
/// It is the variable's own name, or where a URL or an ARN must stand, one that leads nowhere.
std::map<std::string, std::string> stand_in_variables(std::string_view text, const Environment& environment);

}  // namespace millrace::admin
