#pragma once

#include <string>

#include "engine/spec/field_type.hpp"

namespace millrace::engine {
struct NodeTypes;
}

namespace millrace::admin {

/// Every node's spec and the file's, as JSON: the console's `Specs`.
std::string specs_json(const engine::NodeTypes& types);

std::string_view name_of(engine::FieldKind kind);

}  // namespace millrace::admin
