#pragma once

// All that a node's file needs of the engine.

#include <fmt/core.h>

#include "engine/file/loader.hpp"
#include "engine/pipeline.hpp"
#include "engine/spec/node_type.hpp"
#include "engine/step.hpp"
#include "engine/trigger.hpp"

namespace millrace::nodes {

using namespace engine;

}  // namespace millrace::nodes
