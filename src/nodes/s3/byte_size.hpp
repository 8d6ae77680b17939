#pragma once

#include <cstdint>

#include "engine/spec/conversions.hpp"

namespace millrace::nodes {

/// A setting such as `256KiB`, `64 MB` or a bare number of bytes.
struct ByteSize {
  std::uint64_t bytes = 0;
};

void convert(ByteSize& to, const engine::Conversion& from);

}  // namespace millrace::nodes
