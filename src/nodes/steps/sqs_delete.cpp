#include "base/log.hpp"
#include "nodes/shared/queue_target.hpp"

namespace millrace::nodes {
namespace {

class SqsDelete final : public Step {
 public:
  struct Settings : QueueSettings {
    void describe(Fields& fields) {
      describe_queue(fields, "Needed only for a message that this run did not receive.")
          .defaults_to("where it was received");
      fields.add("receipt_handle", receipt_handle, "The message to delete. If it cannot be, the step fails.")
          .defaults_to("the trigger's; from a record, an item or a parallel branch, once all of them have succeeded");
      fields.add("receipt_handles", receipt_handles,
                 "Any number of them. Those that SQS refuses are listed in the result's `failed`.");
      describe_connection(fields);
    }

    void check(Check& check) const {
      if (receipt_handle && receipt_handles)
        check.error("receipt_handles", "give `receipt_handle` or `receipt_handles`, not both");
      check_handle_source(*this, receipt_handle || receipt_handles, "sqs:DeleteMessage", check);
    }

    std::optional<Dynamic<std::string>> receipt_handle;
    std::optional<Dynamic<std::vector<std::string>>> receipt_handles;
  };

  SqsDelete(Settings settings, Pipeline& pipeline)
      : settings_(std::move(settings)), pipeline_(pipeline), target_(settings_, pipeline) {}

  Task<Ending> run(Call& call) override {
    if (!settings_.receipt_handle && !settings_.receipt_handles && !call.run.place.empty()) {
      delete_when_all_have_succeeded(call);
      co_return Ending::next();
    }
    const std::vector<std::string> handles = settings_.receipt_handles ? call.get(*settings_.receipt_handles)
                                                                       : chosen_handles(call, settings_.receipt_handle);
    std::vector<std::shared_ptr<delivery::Queue>> queues;
    std::deque<Future<>> deletes;
    for (const std::string& handle : handles) {
      deletes.push_back(queues.emplace_back(target_.settle(call, handle, std::nullopt))->delete_message(handle));
    }

    std::vector<Value> successful;
    std::vector<Value> failed;
    for (std::size_t index = 0; index < handles.size(); ++index) {
      const Result<void> deleted = co_await attempt(discreetly(std::move(deletes[index])));
      Value::Members entry{{"index", Value::from_json(std::to_string(index))},
                           {"receiptHandle", Value::string(handles[index])}};
      if (!deleted.ok()) {
        if (!settings_.receipt_handles || !concerns_the_handle(deleted.error())) throw Error(deleted.error());
        const Value::Members reason = Failure{deleted.error(), call.step.label}.as_value().members();
        entry.insert(entry.end(), reason.begin(), reason.end());
      }
      (deleted.ok() ? successful : failed).push_back(Value::object(entry));
    }
    if (!failed.empty() && !call.wants_result()) {
      log::warn("{}: {} could not delete {} of {} messages; `into` gives the reasons", pipeline_.name(),
                call.step.label, failed.size(), handles.size());
    }
    std::string url;
    if (!queues.empty()) url = co_await queues.front()->url();
    call.message.sqs = {
        .operation = "delete", .queue_url = std::move(url), .count = handles.size(), .deleted = successful.size()};
    if (call.wants_result())
      call.give(Value::object({{"successful", Value::array(successful)}, {"failed", Value::array(failed)}}));
    co_return Ending::next();
  }

 private:
  /// One record, item or branch must not delete the message while the others may still fail.
  static void delete_when_all_have_succeeded(Call& call) {
    if (!call.run.source.delete_on_success) call.run.source.delete_on_success = call.spot();
    if (call.wants_result()) call.give(Value::object({{"successful", Value::array({})}, {"failed", Value::array({})}}));
  }

  static bool concerns_the_handle(const Error& error) {
    return error.type == ErrorType::invalid_receipt_handle || error.type == ErrorType::invalid_request;
  }

  Settings settings_;
  Pipeline& pipeline_;
  QueueTarget target_;
};

}  // namespace

StepType sqs_delete_step() {
  return step_type<SqsDelete>({
      .name = "sqs_delete",
      .category = "SQS",
      .summary = "Deletes one message or many. Deletes share their calls, also from inside a loop.",
      .example = "sqs_delete: {receipt_handles: \"{{ body.messages.map(m => m.receiptHandle) }}\"}",
      .kind = StepKind::batched_action,
      .result =
          "`{successful, failed}`: lists of `{index, receiptHandle}`, the failed ones with the members of an `error`.",
  });
}

}  // namespace millrace::nodes
