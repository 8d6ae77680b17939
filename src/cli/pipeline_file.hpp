#pragma once

#include "engine/file/load.hpp"

namespace millrace::cli {

/// Prints the file's problems to standard error. Null if any is an error.
std::shared_ptr<const engine::Definition> load_and_report(const std::string& path, const engine::LoadOptions& options);

/// `1 queue`, `2 queues`
std::string counted(std::size_t count, std::string_view noun);

}  // namespace millrace::cli
