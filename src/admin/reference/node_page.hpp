#pragma once

#include <string>

namespace millrace::engine {
struct NodeTypes;
}

namespace millrace::admin {

/// The reference of every trigger and step, in Markdown: docs/nodes.md.
std::string node_page(const engine::NodeTypes& types);

}  // namespace millrace::admin
