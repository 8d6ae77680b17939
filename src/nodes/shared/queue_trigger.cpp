#include "nodes/shared/queue_trigger.hpp"

#include "base/text.hpp"

namespace millrace::nodes {

void PollSettings::Pauses::describe(Fields& fields) {
  fields.add("first", first, "After the first failure. It doubles with each further one.")
      .range(1s, sqs::max_visibility_timeout);
  fields.add("max", max, "The longest that it gets.").range(1s, sqs::max_visibility_timeout);
}

void PollSettings::Pauses::check(Check& check) const {
  if (first > max)
    check.error("first", fmt::format("`first` is longer than `max` ({}); raise `max`", format_duration(max)));
}

void PollSettings::describe(Fields& fields) {
  fields.add("queue", queue, "A key of `queues`, or a queue's name, URL or ARN.")
      .kind(FieldKind::queue)
      .required()
      .form(Field::Form::shorthand);
  fields.add("connection", connection, "Where to find a queue that is not a key of `queues`.")
      .kind(FieldKind::connection)
      .defaults_to("`default`");
  format.describe(fields);
  fields.add("max_messages", max_messages, "The most that one poll asks for.").range(1, sqs::max_batch_entries);
  fields.add("wait_time", wait_time, "How long a poll waits for a message.").range(0s, sqs::max_wait_time);
  fields
      .add("visibility_timeout", visibility_timeout,
           "How long a message stays hidden. It is renewed for as long as the message is held.")
      .range(0s, sqs::max_visibility_timeout)
      .defaults_to("the queue's");
  fields.add("auto_delete", auto_delete,
             "Deletes a message once its run has succeeded. If false, that is left to `sqs_delete`.");
  Field limit{.name = "concurrency",
              .help = "How many runs at once, or `auto` to follow demand.",
              .type = {.kind = FieldKind::integer, .choices = {"auto"}}};
  fields
      .add(limit,
           [this](const Input& input) {
             if (!equal_ignoring_case(value_of(input).bytes(), "auto")) read(concurrency, input);
           })
      .range(1, 100'000)
      .defaults_to("auto");
  fields.add("rate", rate, "The most messages a second, or as `600/m`. It applies before polling.")
      .defaults_to("no limit");
  fields.add("backoff", backoff, "How long a failed message stays hidden.").defaults_to("its visibility timeout");
}

void PollSettings::check(Check& check) const {
  format.check(check);
  std::optional<TriggerFacts>& facts = check.loader.pipeline.trigger;
  facts = {.group = TriggerFacts::Group::always, .from_queue = true};
  if (queue.empty()) {
    if (check.has("queue") && check.yaml.find("queue")->text.empty())
      check.error("queue", "`queue` is empty; name a queue");
    return;
  }
  QueueUse use{{"sqs:ReceiveMessage", "sqs:ChangeMessageVisibility", "sqs:GetQueueAttributes"}, queue, connection};
  if (auto_delete) use.actions.emplace_back("sqs:DeleteMessage");
  const std::optional<Placement> placement = check.loader.use_queue(std::move(use), check);
  if (placement && !placement->is_fifo()) facts->group = TriggerFacts::Group::sometimes;
}

delivery::ConsumerOptions PollSettings::consumer_options(const Pipeline& pipeline) const {
  return {.label = pipeline.name(),
          .max_messages = max_messages,
          .wait_time = wait_time,
          .visibility_timeout = visibility_timeout,
          .auto_delete = auto_delete,
          .concurrency = concurrency,
          .rate = rate ? std::optional(rate->per_second) : std::nullopt,
          .backoff = backoff ? std::optional(Backoff{backoff->first, backoff->max}) : std::nullopt};
}

namespace {

delivery::ConsumerOptions watching(Pipeline& pipeline, delivery::ConsumerOptions options) {
  options.congestion = &pipeline.congestion();
  return options;
}

Holding holding_for(const PollSettings& settings, Pipeline& pipeline) {
  const Placement placement = pipeline.file().place(settings.queue, settings.connection);
  return {placement, pipeline.queues().queue(placement)};
}

}  // namespace

QueueTrigger::QueueTrigger(const PollSettings& settings, const delivery::ConsumerOptions& options, Pipeline& pipeline)
    : pipeline_(pipeline),
      holding_(holding_for(settings, pipeline)),
      consumer_(pipeline.loop(), *holding_.queue, watching(pipeline, options), [this](Deliveries deliveries) {
        return queue_url_.empty() ? learn_url_and_handle(deliveries) : handle(deliveries);
      }) {}

Task<> QueueTrigger::learn_url_and_handle(Deliveries deliveries) {
  Result<std::string> url = co_await attempt(holding_.queue->url());
  if (url.ok()) queue_url_ = url.value();
  co_await handle(deliveries);
}

void QueueTrigger::set_paused(bool paused) {
  if (paused) {
    consumer_.pause();
  } else {
    consumer_.resume();
  }
}

std::optional<Error> QueueTrigger::trouble() const {
  return consumer_.stats().last_error;
}

void QueueTrigger::conclude(delivery::Delivery& delivery, const Source& source, const Ending& ending) {
  pipeline_.report(delivery.message.message_id, ending);
  delivery.steps_passed = source.steps_passed;
  if (!ending.failure) return;
  delivery.failure = ending.failure->error;
  // With no step to get through, no success could end an outage.
  delivery.step_failed = source.step_failed != 0 ? source.step_failed : delivery::every_step;
}

void QueueTrigger::write_queue_meta(JsonWriter& meta) const {
  const ConnectionDefinition* connection = holding_.placement.connection;
  meta.member("connection", connection == nullptr ? "embedded" : connection->name).member("queueUrl", queue_url_);
}

void QueueSource::write_meta(JsonWriter& meta) const {
  trigger_.write_queue_meta(meta);
  write_message_meta(meta, message_);
  if (sns) meta.member("sns", *sns);
}

std::string_view QueueSource::traceparent() const {
  const auto found = attributes->find("traceparent");
  return found == attributes->end() ? std::string_view() : found->second.value;
}

std::optional<Holding> QueueSource::holding(const std::string& receipt_handle) const {
  return receipt_handle == message_.receipt_handle ? trigger_.holding() : Source::holding(receipt_handle);
}

void write_message_meta(JsonWriter& meta, const sqs::ReceivedMessage& message) {
  const sqs::SystemAttributes& system = message.system;
  meta.member("messageId", message.message_id).member("receiptHandle", message.receipt_handle);
  if (!system.group_id.empty()) meta.member("messageGroupId", system.group_id);
  if (!system.dedup_id.empty()) meta.member("messageDeduplicationId", system.dedup_id);
  if (!system.sequence_number.empty()) meta.member("sequenceNumber", system.sequence_number);
  if (system.sent_at) meta.member("sentTimestamp", format_rfc3339(*system.sent_at));
  if (system.receive_count) meta.member("approximateReceiveCount", *system.receive_count);
}

}  // namespace millrace::nodes
