#pragma once

#include "nodes/s3/large_bodies.hpp"

namespace millrace::nodes {

/// What a node that receives from a queue takes off a body before it decodes it.
struct EnvelopeSettings {
  enum class Unwrap { sns };

  void describe(Fields& fields);

  std::optional<Unwrap> unwrap;
  std::optional<BodyFetcher::Settings> large_bodies;
};

/// A message as its sender meant it.
struct Contents {
  /// A string.
  Value body;
  sqs::MessageAttributes attributes;
  /// What SNS's envelope said of it.
  std::optional<Value> sns;
  /// See BodyFetcher::Fetched.
  Semaphore::Permit place;
  bool from_s3 = false;
};

/// It outlives its calls and their Contents.
class EnvelopeOpener {
 public:
  EnvelopeOpener(const EnvelopeSettings& settings, Pipeline& pipeline);

  /// If not, `open` would give the message as it is.
  bool is_needed(const sqs::ReceivedMessage& message) const;
  Task<Contents> open(const sqs::ReceivedMessage& message, const Placement& queue, const codec::Format& format);

 private:
  bool unwraps_sns_;
  std::optional<BodyFetcher> fetcher_;
};

}  // namespace millrace::nodes
