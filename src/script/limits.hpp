#pragma once

#include <cstddef>

namespace millrace::script::limits {

/// What one script may hold at once, the parsed message included.
constexpr std::size_t memory_bytes = std::size_t{256} << 20;
/// Of one value that a script gives, as JSON.
constexpr std::size_t result_bytes = std::size_t{64} << 20;
/// Of a result. A little over what a decoded body may have, so that a script can wrap one.
constexpr std::size_t depth = 1024;
/// Reading a BigInt takes quadratic time. A longer integer is treated as a long decimal is.
constexpr std::size_t big_int_digits = 4096;
/// Of what a script throws, in characters.
constexpr std::size_t error_length = 2000;
/// Long-running scripts that run at once. Further ones wait their turn, and quick ones pass them.
constexpr std::size_t slow_scripts = 8;
/// Leaves room for threads that are caught in a built-in, which cannot be stopped.
constexpr std::size_t threads = 32;

}  // namespace millrace::script::limits
