#pragma once

#include <string_view>
#include <vector>

namespace millrace::admin {

struct Asset {
  /// `/index.html`
  std::string_view path;
  std::string_view bytes;
};

/// The built app. cmake/embed_console.cmake writes this function; with MILLRACE_CONSOLE off it gives nothing.
std::vector<Asset> console_assets();

}  // namespace millrace::admin
