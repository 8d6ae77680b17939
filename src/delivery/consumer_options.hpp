#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "base/backoff.hpp"
#include "delivery/congestion.hpp"

namespace millrace::delivery {

struct BatchOptions {
  int size = 100;
  Duration wait = 1s;
};

struct ConsumerOptions {
  /// For log lines.
  std::string label;
  int max_messages = 10;
  Seconds wait_time = 20s;
  /// The queue's own, if empty.
  std::optional<Seconds> visibility_timeout;
  bool auto_delete = true;
  /// Runs at once. Follows demand, if empty.
  std::optional<int> concurrency;
  /// Tells when starting more runs would gain nothing. It outlives the consumer.
  Congestion* congestion = nullptr;
  /// Messages a second.
  std::optional<double> rate;
  std::optional<Backoff> backoff;
  std::optional<BatchOptions> batch;
  /// If not, a failure that `is_outage` is a failure like any other.
  bool outage_breaker = true;
  /// For the messages that are held or asked for.
  std::size_t byte_budget = std::size_t{48} << 20U;
};

}  // namespace millrace::delivery
