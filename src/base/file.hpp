#pragma once

#include <filesystem>
#include <string>

namespace millrace {

/// Throws an Error that names the file and the cause, also if it holds more than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit = std::size_t{16} << 20U);

}  // namespace millrace
