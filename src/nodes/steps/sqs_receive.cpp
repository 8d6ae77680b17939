#include "base/digest.hpp"
#include "base/log.hpp"
#include "base/task_group.hpp"
#include "delivery/lease.hpp"
#include "engine/attributes.hpp"
#include "nodes/shared/envelopes.hpp"
#include "nodes/shared/format_settings.hpp"
#include "nodes/shared/queue_target.hpp"

namespace millrace::nodes {
namespace {

using Messages = std::vector<sqs::ReceivedMessage>;

/// As SQS spells them.
void write_system_attributes(JsonWriter& out, const sqs::SystemAttributes& system) {
  const auto text = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) out.member(name, value);
  };
  const auto time = [&](std::string_view name, std::optional<WallTime> value) {
    if (value) text(name, std::to_string(value->time_since_epoch().count()));
  };
  out.begin_object();
  text("SenderId", system.sender_id);
  time("SentTimestamp", system.sent_at);
  time("ApproximateFirstReceiveTimestamp", system.first_received_at);
  if (system.receive_count) text("ApproximateReceiveCount", std::to_string(*system.receive_count));
  text("MessageGroupId", system.group_id);
  text("MessageDeduplicationId", system.dedup_id);
  text("SequenceNumber", system.sequence_number);
  text("AWSTraceHeader", system.trace_header);
  text("DeadLetterQueueSourceArn", system.dead_letter_source_arn);
  out.end_object();
}

class SqsReceive final : public Step {
 public:
  struct Settings : QueueSettings {
    void describe(Fields& fields) {
      describe_queue(fields, "A key of `queues`, or a queue's name, URL or ARN.")
          .required()
          .form(Field::Form::shorthand);
      fields.add("max_messages", max_messages, "The most to receive.").range(1, sqs::max_batch_entries);
      fields.add("wait_time", wait_time, "How long to wait for one. Timeouts do not count it.")
          .range(0s, sqs::max_wait_time);
      fields
          .add("visibility_timeout", visibility_timeout, "How long they stay hidden. It is renewed until the run ends.")
          .range(0s, sqs::max_visibility_timeout)
          .defaults_to("the queue's");
      fields.add("auto_delete", auto_delete, "Deletes them once the run has succeeded.");
      choose_encoding(
          fields.add("encoding", encoding, "How each body is decoded. One that cannot be stays on the queue."));
      format.describe_options(fields);
      envelopes.describe(fields);
      describe_connection(fields);
    }

    void check(Check& check) {
      if (encoding.constant() != nullptr) format.encoding = *encoding.constant();
      format.check(check);
      std::vector<std::string_view> actions{"sqs:ReceiveMessage", "sqs:ChangeMessageVisibility",
                                            "sqs:GetQueueAttributes"};
      if (auto_delete.constant() == nullptr || *auto_delete.constant()) actions.emplace_back("sqs:DeleteMessage");
      use_queue(std::move(actions), check);
    }

    Dynamic<int> max_messages = 10;
    Dynamic<Seconds> wait_time = sqs::max_wait_time;
    std::optional<Dynamic<Seconds>> visibility_timeout;
    Dynamic<bool> auto_delete = false;
    Dynamic<codec::Encoding> encoding = codec::Encoding::automatic;
    FormatSettings format;
    EnvelopeSettings envelopes;
  };

  SqsReceive(Settings settings, Pipeline& pipeline)
      : settings_(std::move(settings)),
        pipeline_(pipeline),
        target_(settings_, pipeline),
        opener_(settings_.envelopes, pipeline) {}

  Duration planned_wait(const Call& call) const override { return call.get(settings_.wait_time); }

  Task<Ending> run(Call& call) override {
    const std::shared_ptr<const Target> target = target_.get(call);
    const bool auto_delete = call.get(settings_.auto_delete);
    codec::Format format = settings_.format;
    format.encoding = call.get(settings_.encoding);
    sqs::ReceiveRequest request{.queue_url = co_await target->queue->url(),
                                .max_messages = call.get(settings_.max_messages),
                                .wait_seconds = static_cast<int>(call.get(settings_.wait_time).count()),
                                .attribute_names = {"All"},
                                .system_attribute_names = {"All"}};
    std::optional<Seconds> hidden_for = call.get(settings_.visibility_timeout);
    if (hidden_for) {
      request.visibility_timeout_seconds = static_cast<int>(hidden_for->count());
    } else {
      hidden_for = (co_await target->queue->traits()).visibility_timeout;
    }

    std::vector<Held> messages;
    Source& source = call.run.source;
    for (sqs::ReceivedMessage& message : co_await poll(*target->queue, request, source)) {
      auto lease = std::make_shared<delivery::Lease>(*target->queue, message.receipt_handle, hidden_for);
      messages.push_back({std::move(message), std::move(lease)});
    }
    messages = co_await decode_all(std::move(messages), format, *target);
    if (messages.empty()) co_return Ending::finished();
    const std::optional<Spot> asker = auto_delete ? std::optional(call.spot()) : std::nullopt;
    for (const Held& each : messages) {
      source.received[each.message.receipt_handle] = {target->placement, target->queue, each.lease, asker};
      source.received_digest = to_hex(sha256(source.received_digest + each.message.message_id));
    }
    call.message.sqs = {"receive", request.queue_url, messages.size(), auto_delete, auto_delete ? messages.size() : 0};
    call.give(result_of(messages, auto_delete ? "" : request.queue_url));
    co_return Ending::next();
  }

 private:
  struct Held {
    sqs::ReceivedMessage message;
    std::shared_ptr<delivery::Lease> lease;
    Value body;
    std::optional<Value> sns;
  };

  /// A drain does not sit out a long poll, unless ending the run early would acknowledge something. It allows a moment
  /// for a reply that is already on its way.
  Task<Messages> poll(delivery::Queue& queue, const sqs::ReceiveRequest& request, const Source& source) {
    Promise<Messages> first(pipeline_.loop());
    Future<Messages> messages = first.future();
    const auto receive = [&]() -> Task<> { first.set(co_await attempt(queue.api().receive(request))); };
    const auto give_up = [&]() -> Task<> {
      co_await pipeline_.until_draining();
      const Duration patience = queue.is_embedded() ? 100ms : 1s;
      co_await Sleep(pipeline_.loop(), patience);
      const auto is_to_be_deleted = [](const auto& entry) { return entry.second.delete_on_success.has_value(); };
      if (!source.awaits_success() && std::ranges::none_of(source.received, is_to_be_deleted)) first.set(Messages());
    };
    TaskGroup race(pipeline_.loop());
    race.spawn(receive());
    race.spawn(give_up());
    co_return co_await messages;
  }

  Task<std::vector<Held>> decode_all(std::vector<Held> messages, const codec::Format& format, const Target& target) {
    std::vector<Held> decoded;
    std::set<std::string> stopped_groups;
    for (Held& held : messages) {
      sqs::ReceivedMessage& message = held.message;
      if (stopped_groups.contains(message.system.group_id)) continue;
      try {
        Contents contents = co_await opener_.open(message, target.placement, format);
        held.body = decode_as_one(contents.body, format);
        held.sns = std::move(contents.sns);
        message.attributes = std::move(contents.attributes);
        decoded.push_back(std::move(held));
      } catch (const Error& error) {
        log::warn("{}: message {} stays on {}: {}", pipeline_.name(), message.message_id, target.placement.name,
                  error.describe());
        if (target.placement.is_fifo()) stopped_groups.insert(message.system.group_id);
      }
    }
    co_return decoded;
  }

  /// With no `queue_url`, the handles are left out too.
  static Value result_of(const std::vector<Held>& messages, std::string_view queue_url) {
    JsonWriter out;
    out.begin_object().member("count", messages.size()).key("messages").begin_array();
    for (const auto& [message, lease, body, sns] : messages) {
      out.begin_object().member("messageId", message.message_id).member("body", body);
      write_system_attributes(out.key("attributes"), message.system);
      out.member("messageAttributes", attributes_as_value(message.attributes));
      if (sns) out.member("sns", *sns);
      if (!queue_url.empty()) out.member("receiptHandle", message.receipt_handle).member("queueUrl", queue_url);
      out.end_object();
    }
    return Value::from_json(out.end_array().end_object().take());
  }

  Settings settings_;
  Pipeline& pipeline_;
  QueueTarget target_;
  EnvelopeOpener opener_;
};

}  // namespace

StepType sqs_receive_step() {
  return step_type<SqsReceive>({
      .name = "sqs_receive",
      .category = "SQS",
      .summary = "Receives up to ten messages, and keeps them hidden until the run ends. On an empty queue the run "
                 "ends here, successfully.",
      .example = "sqs_receive: {queue: jobs, wait_time: 5s}",
      .result = "`{count, messages: [{messageId, body, attributes, messageAttributes, receiptHandle, queueUrl}]}`, "
                "without the last two if they are deleted for you. `attributes` are SQS's own, and `messageAttributes` "
                "the sender's.",
      .fetches = true,
  });
}

}  // namespace millrace::nodes
