#pragma once

#include <functional>
#include <string>

#include "base/loop.hpp"

namespace millrace::broker {
class Broker;
}

namespace millrace::engine {
class Deployment;
}

namespace millrace::admin {

class CallMeter;

/// The running process, as the console and the metrics see it. Its parts outlive them.
struct Subject {
  Loop& loop;
  /// Each of these may give null, or nothing, until a pipeline has needed it.
  std::function<broker::Broker*()> broker;
  std::function<std::string()> broker_url;
  std::function<std::string()> http_url = [] { return std::string(); };
  /// These two are null under `millrace broker`.
  engine::Deployment* deployment = nullptr;
  const CallMeter* meter = nullptr;
};

}  // namespace millrace::admin
