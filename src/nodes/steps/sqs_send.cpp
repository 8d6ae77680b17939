#include "base/digest.hpp"
#include "engine/attributes.hpp"
#include "nodes/s3/large_bodies.hpp"
#include "nodes/shared/queue_target.hpp"
#include "sqs/validation.hpp"

namespace millrace::nodes {
namespace {

/// Tracing never costs a message: what would not fit, or would not be accepted, is left out.
void carry_trace(sqs::OutgoingMessage& message, const Source& source) {
  const std::string_view parent = source.traceparent();
  constexpr std::size_t room_needed = 256;
  if (!parent.empty() && parent.size() < room_needed / 2 && !sqs::find_forbidden_character(parent) &&
      message.attributes.size() < sqs::max_attributes &&
      sqs::message_size(message.body, message.attributes) + room_needed <= sqs::max_message_bytes) {
    message.attributes.emplace("traceparent", sqs::MessageAttribute{"String", std::string(parent)});
  }
  const std::string_view header = source.aws_trace_header();
  if (header.contains("Root=1-") && header.size() <= room_needed && !sqs::find_forbidden_character(header)) {
    message.system_attributes["AWSTraceHeader"] = {"String", std::string(header)};
  }
}

class SqsSend final : public Step {
 public:
  struct Settings : QueueSettings {
    void describe(Fields& fields) {
      describe_queue(fields, "A key of `queues`, or a queue's name, URL or ARN.")
          .required()
          .form(Field::Form::shorthand);
      fields.add("body", body, "Text is sent as it is, and anything else as JSON.").defaults_to("the message's");
      fields
          .add("attributes", attributes,
               "Strings, numbers or `{type, value}`, by name, in place of all of the message's. A `null` is left out.")
          .defaults_to("the message's");
      fields.add("delay", delay, "How long it stays hidden. Not for FIFO queues.")
          .range(0s, sqs::max_delay)
          .defaults_to("the queue's");
      fields.add("group_id", group_id, "Its FIFO group; on a standard queue, its tenant.")
          .defaults_to("on a FIFO queue, the source's");
      fields.add("dedup_id", dedup_id, "FIFO: sends with one id within five minutes count as one.")
          .defaults_to("one for each source message, step and record, unless the queue has `content_dedup`");
      fields
          .add(
              "large_bodies", large_bodies,
              "Puts a body that is too large for SQS in S3 and sends a pointer to it, as Amazon's extended clients do.")
          .defaults_to("such a send fails");
      describe_connection(fields);
    }

    void check(Check& check) const {
      check_id(check, "group_id", group_id, "MessageGroupId");
      check_id(check, "dedup_id", dedup_id, "MessageDeduplicationId");
      check_attributes(check);
      const std::optional<Placement> placement = use_queue({"sqs:SendMessage"}, check);
      if (placement && placement->is_fifo()) {
        check_fifo(check, *placement);
      } else if (placement && dedup_id) {
        check.error("dedup_id", "`dedup_id` is for FIFO queues; remove it, or set `fifo: true` on the queue");
      }
    }

    static void check_attributes(Check& check) {
      const Yaml* written = check.yaml.find("attributes");
      if (written == nullptr || !written->is(Yaml::Kind::map)) return;
      if (written->children.size() > sqs::max_attributes) {
        check.error("attributes", "a message has at most 10 attributes; move the rest into the body");
      }
      for (const Yaml& attribute : written->children) {
        if (!sqs::check_message({.body = "-", .attributes = {{attribute.key, {"String", "-"}}}}, {})) continue;
        check.loader.problems.error(
            attribute.key_at,
            fmt::format("SQS takes no attribute named `{}`; use letters, digits, `-`, `_` and single dots between "
                        "them, with no `AWS.` or `Amazon.` in front",
                        attribute.key));
      }
    }

    void check_fifo(Check& check, const Placement& placement) const {
      if (delay && (delay->constant() == nullptr || *delay->constant() > 0s)) {
        check.error("delay", "a FIFO queue takes no delay for a single message; set `delay` on the queue instead");
      }
      if (dedup_id && dedup_id->constant() != nullptr && !dedup_id->constant()->empty()) {
        check.warn("dedup_id",
                   "with a `dedup_id` that never changes, SQS keeps one message in five minutes and discards "
                   "the rest; take it from the message, as in \"{{ body.id }}\"");
      }
      if (!dedup_id && (placement.queue == nullptr || !placement.queue->is_managed())) {
        check.loader.pipeline.queue_uses.back().actions.emplace_back("sqs:GetQueueAttributes");
      }
      const std::optional<TriggerFacts>& trigger = check.loader.pipeline.trigger;
      if (group_id || !trigger) return;
      constexpr std::string_view fix = R"(set `group_id`, as in "{{ body.customer }}")";
      if (trigger->group == TriggerFacts::Group::never) {
        check.error("group_id",
                    fmt::format("a send to a FIFO queue needs a group, and this trigger gives none; {}", fix));
      } else if (trigger->group == TriggerFacts::Group::sometimes) {
        check.warn(
            "group_id",
            fmt::format("a send to a FIFO queue needs a group, and a message that comes with none will fail; {}", fix));
      }
    }

    static void check_id(Check& check, std::string_view field, const std::optional<Dynamic<std::string>>& id,
                         std::string_view parameter) {
      if (!id || id->constant() == nullptr || id->constant()->empty()) return;
      if (sqs::check_id(*id->constant(), parameter, sqs::Wording::discreet)) {
        check.error(field, fmt::format("`{}` has 1 to 128 letters, digits and punctuation marks, and no space", field));
      }
    }

    std::optional<Dynamic<Value>> body;
    std::optional<Dynamic<Value>> attributes;
    std::optional<Dynamic<Seconds>> delay;
    std::optional<Dynamic<std::string>> group_id;
    std::optional<Dynamic<std::string>> dedup_id;
    std::optional<BodyUploader::Settings> large_bodies;
  };

  SqsSend(Settings settings, Pipeline& pipeline)
      : settings_(std::move(settings)), pipeline_(pipeline), target_(settings_, pipeline) {
    if (settings_.large_bodies) uploader_.emplace(*settings_.large_bodies, pipeline);
  }

  /// The items of a loop go to one FIFO group one call after the other, so each may wait for all of those before it.
  Duration planned_wait(const Call& call) const override { return static_cast<int>(call.run.turn) * 1s; }

  std::optional<std::string> fifo_queue(const Call* call) const override {
    const auto name_if_fifo = [](const Target& target) {
      return target.placement.is_fifo() ? std::optional(target.placement.name) : std::nullopt;
    };
    if (target_.constant() != nullptr) return name_if_fifo(*target_.constant());
    if (call == nullptr) return "";
    try {
      return name_if_fifo(*target_.get(*call));
    } catch (const Error& /*reported_by_run*/) {
      return std::nullopt;
    }
  }

  Task<Ending> run(Call& call) override {
    const std::shared_ptr<const Target> target = target_.get(call);
    delivery::Queue& queue = *target->queue;
    sqs::OutgoingMessage message = message_for(call);
    if (queue.is_fifo() && !message.group_id) message.group_id = group_of(call.run.source);
    // Before any wait, so that the later items of a loop know of it before they send.
    require_sendable(message, queue.is_fifo());

    if (queue.is_fifo() && !message.dedup_id) co_await add_dedup_id(message, call, *target);
    std::string url = co_await queue.url();
    if (uploader_) co_await uploader_->shrink(message, target->placement, call.run.turns);
    carry_trace(message, call.run.source);
    // A run waits for each send before its next, so only the items of a loop have an order to keep.
    const delivery::Order order = call.run.turns == nullptr ? delivery::Order::any : delivery::Order::strict;
    const sqs::SendReceipt receipt = co_await queue.send(std::move(message), order);
    call.message.sqs = {.operation = "send", .queue_url = std::move(url), .count = 1};
    if (call.wants_result()) {
      Value::Members result{{"messageId", Value::string(receipt.message_id)}};
      if (queue.is_fifo()) result.emplace_back("sequenceNumber", Value::string(receipt.sequence_number));
      call.give(Value::object(result));
    }
    co_return Ending::next();
  }

 private:
  void require_sendable(const sqs::OutgoingMessage& message, bool fifo) const {
    std::optional<Error> refusal;
    if (uploader_ && uploader_->takes(message)) {
      sqs::OutgoingMessage without_body = message;
      without_body.body = "pointer";
      refusal = sqs::check_message(without_body, {.fifo = fifo});
    } else {
      refusal = sqs::check_message(message, {.fifo = fifo});
    }
    if (!refusal) return;
    if (refusal->type == ErrorType::message_too_large && !uploader_) {
      refusal->solution = "Send less, or set the step's `large_bodies` to keep such bodies in S3.";
    }
    throw std::move(*refusal);
  }

  sqs::OutgoingMessage message_for(const Call& call) const {
    const std::optional<Value> body = call.get(settings_.body);
    const std::optional<Value> attributes = call.get(settings_.attributes);
    sqs::OutgoingMessage message{.body = std::string(body ? body->bytes() : call.message.bytes_to_send()),
                                 .attributes = attributes ? attributes_from_value(*attributes, call.message.attributes)
                                                          : call.message.attributes,
                                 .group_id = call.get(settings_.group_id),
                                 .dedup_id = call.get(settings_.dedup_id)};
    if (settings_.delay) message.delay_seconds = static_cast<int>(call.get(*settings_.delay).count());
    return message;
  }

  static std::string group_of(const Source& source) {
    if (source.group_id().empty()) {
      throw Error(ErrorType::invalid_request, "a send to a FIFO queue needs a group, and the message came with none",
                  "Set the step's `group_id`.");
    }
    return std::string(source.group_id());
  }

  Task<> add_dedup_id(sqs::OutgoingMessage& message, const Call& call, const Target& target) const {
    const QueueDefinition* listed = target.placement.queue;
    if (listed != nullptr && listed->is_managed()) {
      if (listed->content_dedup) co_return;
    } else if ((co_await target.queue->traits()).content_dedup.value_or(false)) {
      co_return;
    }
    // The `on_error` of `defaults` may run for several steps, and what a run receives differs from one try to the next.
    const std::optional<Value> error = call.step.handles_an_error ? call.message.locals.member("error") : std::nullopt;
    const Value failed_step = error.value_or(Value()).member("step").value_or(Value());
    const Source& source = call.run.source;
    message.dedup_id =
        to_hex(sha256(fmt::format("{}\n{}\n{}\n{}\n{}\n{}", source.id(), pipeline_.name(), call.step.number,
                                  call.run.place, failed_step.bytes(), source.received_digest)));
  }

  Settings settings_;
  Pipeline& pipeline_;
  QueueTarget target_;
  std::optional<BodyUploader> uploader_;
};

}  // namespace

StepType sqs_send_step() {
  return step_type<SqsSend>({
      .name = "sqs_send",
      .category = "SQS",
      .summary = "Sends a message, and goes on once SQS has confirmed it. Sends share their calls.",
      .example = "sqs_send: {queue: billing, attributes: {source: shop}}",
      .kind = StepKind::batched_action,
      .result = "`{messageId, sequenceNumber}`",
  });
}

}  // namespace millrace::nodes
