#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "script/program.hpp"

namespace millrace::script {

/// What a piece of JavaScript may do with the message. It is judged from the words alone, those in strings and
/// comments too, so it may claim too much but never too little.
struct Usage {
  Reads reads;
  /// Set when every use of `body` is plainly `body.name`, and nothing is changed.
  std::optional<std::set<std::string>> body_members;
  /// It may assign to something, or call a built-in that does.
  bool mutates = false;
};

Usage usage_of(std::string_view source);

}  // namespace millrace::script
