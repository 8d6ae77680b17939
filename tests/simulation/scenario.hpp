#pragma once

#include <string>
#include <vector>

#include "base/random.hpp"

namespace millrace::simulation {

/// In every body, and so in no log.
constexpr std::string_view secret = "diagnosis";

/// One input message, and how the service that the pipeline calls treats it.
struct Order {
  enum class Kind { good, filtered, poison, undecodable };

  Kind kind = Kind::good;
  int group = 0;
  /// How often the service refuses it before it accepts it.
  int refusals = 0;
  Duration arrives{};
  Duration takes{};
  std::size_t padding = 0;

  bool may_fail() const { return refusals > 0 || kind == Kind::poison || kind == Kind::undecodable; }
};

struct Event {
  enum class Kind { kill, restart, reload, pause, sqs_down, service_down };

  Kind kind = Kind::kill;
  /// Since the event before it ended.
  Duration after{};
  Duration lasts{};
  std::size_t replica = 0;
};

/// All that a seed decides beforehand.
struct Scenario {
  explicit Scenario(Random& random);

  /// `revision` changes nothing but makes a reload restart the pipeline.
  std::string file(int revision) const;
  std::string body(std::size_t order) const;
  bool has(Event::Kind kind) const;
  /// SQS answers every call, so every lease can be kept.
  bool sqs_is_calm() const { return fault_share == 0 && !duplicates && !has(Event::Kind::sqs_down); }
  /// Nothing gives a reason to run a message once more than it fails.
  bool is_calm() const { return sqs_is_calm() && !has(Event::Kind::kill) && !has(Event::Kind::service_down); }
  std::string queue(const std::string& key) const { return fifo ? key + ".fifo" : key; }

  bool fifo;
  bool scripts;
  bool duplicates;
  bool backoff;
  /// 0 for `auto`.
  int concurrency;
  std::size_t replicas;
  Seconds visibility_timeout;
  Duration round_trip;
  double fault_share;
  std::vector<Order> orders;
  std::vector<Event> events;
};

/// The index of the order that has this body, or that it was made from.
std::size_t order_in(std::string_view body);

}  // namespace millrace::simulation
