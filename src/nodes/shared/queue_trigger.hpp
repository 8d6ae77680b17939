#pragma once

#include "delivery/consumer.hpp"
#include "nodes/shared/format_settings.hpp"

namespace millrace::nodes {

/// What every trigger that polls a queue takes.
struct PollSettings {
  struct Pauses {
    void describe(Fields& fields);
    void check(Check& check) const;

    Duration first = 1s;
    Duration max = 15min;
  };

  void describe(Fields& fields);
  void check(Check& check) const;
  delivery::ConsumerOptions consumer_options(const Pipeline& pipeline) const;

  std::string queue;
  std::string connection;
  FormatSettings format;
  int max_messages = 10;
  Seconds wait_time = sqs::max_wait_time;
  std::optional<Seconds> visibility_timeout;
  bool auto_delete = true;
  std::optional<int> concurrency;
  std::optional<Rate> rate;
  std::optional<Pauses> backoff;
};

using Deliveries = std::span<delivery::Delivery* const>;

/// A trigger that polls a queue. What a message means is left to `handle`.
class QueueTrigger : public Trigger {
 public:
  QueueTrigger(const PollSettings& settings, const delivery::ConsumerOptions& options, Pipeline& pipeline);

  void start() override { consumer_.start(); }
  Task<> drain(Time deadline) override { return consumer_.drain(deadline); }
  void set_paused(bool paused) override;
  std::string describe() const override { return "queue " + holding_.placement.name; }
  std::optional<Error> trouble() const override;
  const delivery::Consumer* consumer() const override { return &consumer_; }

  /// Where its messages come from.
  const Holding& holding() const { return holding_; }
  void write_queue_meta(JsonWriter& meta) const;

 protected:
  /// Calls `conclude` for each. It may be cancelled after a derived class's members are gone, so its locals must not
  /// use those as they are destroyed.
  virtual Task<> handle(Deliveries deliveries) = 0;
  void conclude(delivery::Delivery& delivery, const Source& source, const Ending& ending);
  Pipeline& pipeline() { return pipeline_; }

 private:
  Task<> learn_url_and_handle(Deliveries deliveries);

  Pipeline& pipeline_;
  Holding holding_;
  std::string queue_url_;
  delivery::Consumer consumer_;
};

/// To the outage breaker, a trigger's own reading from S3 is one more step.
inline constexpr delivery::StepSet reading_from_s3 = delivery::StepSet{1} << 63U;

/// One message from a QueueTrigger.
class QueueSource : public Source {
 public:
  QueueSource(const QueueTrigger& trigger, const sqs::ReceivedMessage& message, WallTime fired)
      : Source(fired), attributes(&message.attributes), trigger_(trigger), message_(message) {}

  std::string_view id() const override { return message_.message_id; }
  void write_meta(JsonWriter& meta) const override;
  std::string_view group_id() const override { return message_.system.group_id; }
  std::string_view traceparent() const override;
  std::string_view aws_trace_header() const override { return message_.system.trace_header; }
  std::vector<std::string> receipt_handles() const override { return {message_.receipt_handle}; }
  std::optional<Holding> holding(const std::string& receipt_handle) const override;

  /// `meta.sns`, if it came in SNS's envelope.
  std::optional<Value> sns;
  /// The sender's, which an envelope may have held.
  const sqs::MessageAttributes* attributes;

 private:
  const QueueTrigger& trigger_;
  const sqs::ReceivedMessage& message_;
};

/// `messageId`, `receiptHandle` and the rest of what SQS knows of a message.
void write_message_meta(JsonWriter& meta, const sqs::ReceivedMessage& message);

}  // namespace millrace::nodes
