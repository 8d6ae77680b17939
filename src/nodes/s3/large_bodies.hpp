#pragma once

#include <map>

#include "base/semaphore.hpp"
#include "codec/payload_pointer.hpp"
#include "nodes/s3/byte_size.hpp"
#include "nodes/s3/object_store.hpp"

namespace millrace::nodes {

/// Puts bodies that are too large for SQS in S3, and sends pointers to them, as Amazon's extended clients do.
class BodyUploader {
 public:
  struct Settings {
    void describe(Fields& fields);
    void check(Check& check) const;

    std::string bucket;
    std::string prefix;
    ByteSize above{sqs::max_message_bytes};
    std::string connection;
  };

  BodyUploader(Settings settings, Pipeline& pipeline)
      : settings_(std::move(settings)), pipeline_(pipeline), store_(pipeline, settings_.connection) {}

  /// True if its body is to go to S3.
  bool takes(const sqs::OutgoingMessage& message) const;
  /// Leaves a small message as it is. Calls for the items of one loop end in their order if the queue is FIFO, so
  /// send with no wait in between.
  Task<> shrink(sqs::OutgoingMessage& message, const Placement& queue, const Turns* loop);

 private:
  /// Items that wait for the uploads of earlier ones.
  struct Line {
    explicit Line(Loop& loop) : turn(loop, 1) {}

    Semaphore turn;
    bool broken = false;
  };

  Task<> upload_if_large(sqs::OutgoingMessage& message, const Placement& queue);

  Settings settings_;
  Pipeline& pipeline_;
  ObjectStore store_;
  std::map<const Turns*, std::weak_ptr<Line>> lines_;
};

/// Fetches the bodies that such pointers stand for.
class BodyFetcher {
 public:
  struct Settings {
    void describe(Fields& fields);
    void check(Check& check) const;

    std::vector<std::string> buckets;
    ByteSize max_size{std::uint64_t{64} << 20U};
    std::string connection;
  };

  struct Fetched {
    Value body;
    /// Only so many large bodies are in memory at once.
    Semaphore::Permit place;
  };

  BodyFetcher(Settings settings, Pipeline& pipeline);

  Task<Fetched> fetch(const Placement& queue, codec::PayloadPointer pointer);

 private:
  Settings settings_;
  ObjectStore store_;
  Semaphore places_;
};

}  // namespace millrace::nodes
