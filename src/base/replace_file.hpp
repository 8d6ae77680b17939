#pragma once

#include <filesystem>
#include <string_view>

namespace millrace {

/// Gives the file this content, durably and all at once: a reader, or a crash, finds the old or the new. A link is
/// followed, and a file keeps its permissions; a new one is private. Throws a `storage` Error, with nothing changed.
void replace_file(const std::filesystem::path& path, std::string_view content);

}  // namespace millrace
