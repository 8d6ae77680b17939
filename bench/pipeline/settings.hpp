#pragma once

#include <cstddef>
#include <string>

#include "base/time.hpp"

namespace millrace::bench {

struct Settings {
  /// From arguments of the form `name=value`.
  Settings(int argc, char** argv);

  std::size_t count = 0;
  /// Bodies are of any size between these.
  std::size_t bytes = 1024;
  std::size_t most_bytes = 0;
  /// `plain`, `deep`, `wide` or `unicode`.
  std::string shape = "plain";
  std::size_t attributes = 0;
  /// With any, it is a FIFO queue.
  std::size_t groups = 0;
  Duration round_trip{};
  /// The queue is empty for so long after the first poll.
  Duration quiet{};
  /// If set, messages arrive so far apart; with `lockstep`, so long after the one before was relayed.
  Duration gap{};
  bool lockstep = false;
  std::string certificate;
  std::string key;
};

}  // namespace millrace::bench
