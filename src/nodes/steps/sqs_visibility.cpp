#include "nodes/shared/queue_target.hpp"

namespace millrace::nodes {
namespace {

class SqsVisibility final : public Step {
 public:
  struct Settings : QueueSettings {
    void describe(Fields& fields) {
      fields
          .add("visibility_timeout", visibility_timeout,
               "How long it stays hidden from now on. 0 hands it back at once.")
          .range(0s, sqs::max_visibility_timeout)
          .required()
          .form(Field::Form::shorthand);
      describe_queue(fields, "Needed only for a message that this run did not receive.")
          .defaults_to("where it was received");
      fields.add("receipt_handle", receipt_handle, "The message to change.").defaults_to("the trigger's");
      describe_connection(fields);
    }

    void check(Check& check) const {
      check_handle_source(*this, receipt_handle.has_value(), "sqs:ChangeMessageVisibility", check);
    }

    Dynamic<Seconds> visibility_timeout;
    std::optional<Dynamic<std::string>> receipt_handle;
  };

  SqsVisibility(Settings settings, Pipeline& pipeline) : settings_(std::move(settings)), target_(settings_, pipeline) {}

  Task<Ending> run(Call& call) override {
    const Seconds timeout = call.get(settings_.visibility_timeout);
    std::vector<std::shared_ptr<delivery::Queue>> queues;
    std::deque<Future<>> changes;
    for (const std::string& handle : chosen_handles(call, settings_.receipt_handle)) {
      changes.push_back(queues.emplace_back(target_.settle(call, handle, timeout))->change_visibility(handle, timeout));
    }
    for (Future<>& change : changes) co_await discreetly(std::move(change));
    std::string url;
    if (!queues.empty()) url = co_await queues.front()->url();
    call.message.sqs = {.operation = "visibility", .queue_url = std::move(url), .count = changes.size()};
    co_return Ending::next();
  }

 private:
  Settings settings_;
  QueueTarget target_;
};

}  // namespace

StepType sqs_visibility_step() {
  return step_type<SqsVisibility>({
      .name = "sqs_visibility",
      .category = "SQS",
      .summary =
          "Sets how long a received message stays hidden. Millrace then neither renews it nor applies a `backoff`.",
      .example = "sqs_visibility: {visibility_timeout: 10m}",
      .kind = StepKind::batched_action,
  });
}

}  // namespace millrace::nodes
