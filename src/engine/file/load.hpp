#pragma once

#include <memory>

#include "base/environment.hpp"
#include "engine/file/definition.hpp"

namespace millrace::engine {

struct LoadOptions {
  /// They outlive the definition.
  const NodeTypes& types;
  Environment environment = process_environment;
  /// Where the paths in the file start.
  std::string folder = ".";
  bool local = false;
};

struct Loaded {
  /// Null if any of the problems is an error.
  std::shared_ptr<const Definition> definition;
  Problems problems;
};

/// Reads and checks a file's text. It makes no call and starts nothing.
Loaded load(std::string_view text, const LoadOptions& options);

/// The shape of a whole file. A pipeline's `trigger` is a `value` here: it is one of the NodeTypes.
std::vector<Field> file_fields();

}  // namespace millrace::engine
