#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/error.hpp"
#include "base/histogram.hpp"

namespace millrace::delivery {

enum class ConsumerState { starting, polling, paused, outage, failing, draining, stopped };

inline std::string_view name_of(ConsumerState state) {
  constexpr std::array<std::string_view, 7> names{"starting", "polling",  "paused", "outage",
                                                  "failing",  "draining", "stopped"};
  return names.at(static_cast<std::size_t>(state));
}

struct ConsumerStats {
  ConsumerState state = ConsumerState::starting;
  /// The cause of `outage` or `failing`.
  std::optional<Error> last_error;
  /// The latest poll to end succeeded, none is overdue, and it is not shutting down.
  bool ready = false;

  std::uint64_t received = 0;
  std::uint64_t succeeded = 0;
  /// Left on the queue after a failure.
  std::uint64_t failed = 0;
  /// Runs repeated by the outage breaker.
  std::uint64_t run_again = 0;
  std::uint64_t handed_back = 0;
  std::uint64_t failed_deletes = 0;
  std::uint64_t outages = 0;

  /// Messages that run, wait to, or wait for their delete.
  std::size_t held = 0;
  std::size_t held_bytes = 0;
  /// Runs; with `batch`, each has several messages.
  std::size_t running = 0;
  std::size_t concurrency = 0;
  std::size_t polls_in_flight = 0;
  /// From the send to the receive.
  Histogram message_age;
};

}  // namespace millrace::delivery
