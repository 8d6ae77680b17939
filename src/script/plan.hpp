#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "script/program.hpp"

namespace millrace::script {

/// A Program, made ready for any thread's JavaScript. It never changes.
struct Plan {
  /// A top-level member of the body.
  struct Member {
    std::string name;
    /// `"name":`
    std::string key;
  };

  /// Unique in the process.
  std::uint64_t id = 0;
  Reads reads;
  /// If not, JavaScript is given only `members` of a body that is an object.
  bool sees_whole_body = false;
  /// Those that are read by name, or set.
  std::vector<Member> members;
  /// One for each operation.
  std::vector<Duration> timeouts;
  /// Each piece of the user's code, as a function expression.
  std::vector<std::string> functions;
  /// JSON for `load` in js/batch.js.
  std::string description;
};

}  // namespace millrace::script
