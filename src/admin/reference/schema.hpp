#pragma once

#include <string>

namespace millrace::engine {
struct NodeTypes;
}

namespace millrace::admin {

/// The file's JSON Schema (draft 7, which editors know best).
std::string file_schema(const engine::NodeTypes& types);

}  // namespace millrace::admin
