#pragma once

#include "engine/spec/fields.hpp"

namespace millrace::engine {

/// Each parameter's default. One with none must be given.
struct Parameters : Entries<std::optional<Value>> {};

void shape(FieldType& type, const Parameters& member);
void read(Parameters& to, const Input& input);

/// An entry of the file's `operations`.
struct Operation {
  void describe(Fields& fields);

  std::string description;
  Parameters params;
  StepList steps;
};

/// Reads the operation anew for each step that uses it, since what its steps may do depends on the pipeline.
/// Throws if there is none of that name, or if it uses itself.
Operation read_operation(const std::string& name, Loader& loader);

}  // namespace millrace::engine
