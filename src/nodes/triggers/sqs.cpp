#include "nodes/shared/batch_source.hpp"
#include "nodes/shared/envelopes.hpp"
#include "nodes/shared/queue_trigger.hpp"

namespace millrace::nodes {
namespace {

class SqsTrigger final : public QueueTrigger {
 public:
  struct Batch : delivery::BatchOptions {
    void describe(Fields& fields) {
      fields.add("size", size, "The most messages in one run.").range(1, 2000).form(Field::Form::shorthand);
      fields.add("wait", wait, "How long the first waits for the batch to fill.").range(0s, 5min);
    }
  };

  struct Settings : PollSettings {
    void describe(Fields& fields) {
      PollSettings::describe(fields);
      envelopes.describe(fields);
      fields.add("batch", batch,
                 "Runs many messages at once. The body is an array of their records, `meta.messages` has an entry for "
                 "each record, and `fail` with `only` fails single ones. From a FIFO queue, a batch holds one message "
                 "of each group.");
    }

    void check(Check& check) const {
      PollSettings::check(check);
      if (batch) check.loader.pipeline.trigger = {.from_queue = true, .batches = true};
    }

    delivery::ConsumerOptions consumer_options(const Pipeline& pipeline) const {
      delivery::ConsumerOptions options = PollSettings::consumer_options(pipeline);
      options.batch = batch;
      return options;
    }

    EnvelopeSettings envelopes;
    std::optional<Batch> batch;
  };

  SqsTrigger(const Settings& settings, Pipeline& pipeline)
      : QueueTrigger(settings, settings.consumer_options(pipeline), pipeline),
        settings_(settings),
        opener_(std::make_shared<EnvelopeOpener>(settings.envelopes, pipeline)) {}

 private:
  Task<> handle(Deliveries deliveries) override {
    if (settings_.batch) return handle_batch(deliveries);
    delivery::Delivery& delivery = *deliveries.front();
    return opener_->is_needed(delivery.message) ? handle_enveloped(delivery) : handle_one(delivery);
  }

  Task<> handle_one(delivery::Delivery& delivery) {
    sqs::ReceivedMessage& message = delivery.message;
    QueueSource source(*this, message, pipeline().loop().wall_time());
    const Value body = Value::string(std::move(message.body));
    const Ending ending = co_await pipeline().run_encoded(source, body, settings_.format, message.attributes);
    // After an outage the same delivery is run again.
    if (ending.failure) message.body = body.bytes();
    conclude(delivery, source, ending);
  }

  Task<> handle_enveloped(delivery::Delivery& delivery) {
    const std::shared_ptr<EnvelopeOpener> opener = opener_;
    QueueSource source(*this, delivery.message, pipeline().loop().wall_time());
    Result<Contents> opened = co_await attempt(opener->open(delivery.message, holding().placement, settings_.format));
    if (!opened.ok()) {
      source.step_failed = reading_from_s3;
      co_return conclude(delivery, source, Ending::failed(opened.error()));
    }
    const Contents& contents = opened.value();
    if (contents.from_s3) source.steps_passed |= reading_from_s3;
    source.sns = contents.sns;
    source.attributes = &contents.attributes;
    conclude(delivery, source,
             co_await pipeline().run_encoded(source, contents.body, settings_.format, contents.attributes));
  }

  Task<> handle_batch(Deliveries deliveries) {
    const std::shared_ptr<EnvelopeOpener> opener = opener_;
    BatchSource source(*this, pipeline().loop().wall_time());
    for (const delivery::Delivery* delivery : deliveries) {
      const sqs::ReceivedMessage& message = delivery->message;
      try {
        Contents contents = co_await opener->open(message, holding().placement, settings_.format);
        if (contents.from_s3) source.steps_passed |= reading_from_s3;
        source.add(message, codec::decode(contents.body, settings_.format), std::move(contents.attributes),
                   contents.sns);
      } catch (const Error& error) {
        if (error.is_outage()) source.step_failed = reading_from_s3;
        source.refuse(message, {error});
      }
    }
    Ending ending;
    if (!source.empty()) {
      Message batch;
      batch.set_body(source.body());
      ending = co_await pipeline().run(source, std::move(batch));
    }
    for (delivery::Delivery* delivery : deliveries)
      conclude(*delivery, source, source.ending_of(delivery->message, ending));
  }

  Settings settings_;
  /// Shared with the runs, which are cancelled after this is gone.
  std::shared_ptr<EnvelopeOpener> opener_;
};

}  // namespace

TriggerType sqs_trigger() {
  return trigger_type<SqsTrigger>({
      .name = "sqs",
      .category = "SQS",
      .summary = "Polls a queue, and deletes each message once its run has succeeded.",
      .example = "sqs: {queue: orders, backoff: {first: 5s, max: 5m}}",
  });
}

}  // namespace millrace::nodes
