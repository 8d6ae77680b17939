#pragma once

#include "engine/file/load.hpp"

namespace millrace::cli {

/// Prints the file's problems to standard error. Null if any is an error.
std::shared_ptr<const engine::Definition> load_and_report(const std::string& path, const engine::LoadOptions& options);

/// Keeps standard output in step with standard error, also in a pipe. Call it before any output.
void flush_each_line();

/// `1 queue`, `2 queues`
std::string counted(std::size_t count, std::string_view noun);

}  // namespace millrace::cli
