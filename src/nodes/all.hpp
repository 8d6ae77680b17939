#pragma once

namespace millrace::engine {
struct NodeTypes;
}

namespace millrace::nodes {

/// Every trigger and step, in the order of the reference.
const engine::NodeTypes& all();

}  // namespace millrace::nodes
