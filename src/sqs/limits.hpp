#pragma once

#include <cstddef>

#include "base/time.hpp"

namespace millrace::sqs {

inline constexpr std::size_t max_batch_entries = 10;
inline constexpr std::size_t max_message_bytes = 1'048'576;
inline constexpr std::size_t max_batch_bytes = 1'048'576;
inline constexpr std::size_t max_attributes = 10;

inline constexpr Seconds default_visibility_timeout = 30s;
/// Also the most that one delivery can last, renewals included.
inline constexpr Seconds max_visibility_timeout = 12h;
inline constexpr Seconds max_wait_time = 20s;
inline constexpr Seconds max_delay = 15min;
inline constexpr Seconds min_retention = 60s;
inline constexpr Seconds default_retention = 4 * 24h;
inline constexpr Seconds max_retention = 14 * 24h;
inline constexpr Seconds dedup_window = 5min;
inline constexpr int max_receive_count = 1000;

}  // namespace millrace::sqs
