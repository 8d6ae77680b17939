#pragma once

#include <string_view>

namespace millrace {

/// Blocks until all is written, even where the descriptor is non-blocking. Gives 0, or the `errno` that stopped it.
int write_all(int descriptor, std::string_view bytes);

}  // namespace millrace
