#include "base/json_number.hpp"
#include "nodes/shared/queue_target.hpp"

namespace millrace::nodes {
namespace {

Value typed_attribute(const std::string& text) {
  if (text == "true" || text == "false") return Value::from_json(text);
  return json_number(text).value_or(Value::string(text));
}

class SqsAttributes final : public Step {
 public:
  struct Settings : QueueSettings {
    void describe(Fields& fields) {
      describe_queue(fields, "A key of `queues`, or a queue's name, URL or ARN.")
          .required()
          .form(Field::Form::shorthand);
      fields.add("names", names, "As SQS spells them, such as `ApproximateNumberOfMessages`.")
          .defaults_to("all of them");
      describe_connection(fields);
    }

    void check(Check& check) const { use_queue({"sqs:GetQueueAttributes"}, check); }

    Dynamic<std::vector<std::string>> names = std::vector<std::string>{"All"};
  };

  SqsAttributes(Settings settings, Pipeline& pipeline) : settings_(std::move(settings)), target_(settings_, pipeline) {}

  Task<Ending> run(Call& call) override {
    const std::shared_ptr<const Target> target = target_.get(call);
    const std::string url = co_await target->queue->url();
    sqs::StringMap attributes;
    try {
      attributes = co_await target->queue->api().get_queue_attributes(url, call.get(settings_.names));
    } catch (Error& error) {
      // SQS quotes the name, which may have come from the body.
      if (error.aws_code == "InvalidAttributeName") error.message = "`names` holds one that no queue has";
      throw;
    }
    Value::Members result;
    for (const auto& [name, text] : attributes) result.emplace_back(name, typed_attribute(text));
    call.message.sqs = {.operation = "attributes", .queue_url = url, .count = result.size()};
    call.give(Value::object(result));
    co_return Ending::next();
  }

 private:
  Settings settings_;
  QueueTarget target_;
};

}  // namespace

StepType sqs_attributes_step() {
  return step_type<SqsAttributes>({
      .name = "sqs_attributes",
      .category = "SQS",
      .summary = "Reads a queue's attributes.",
      .example = "sqs_attributes: {queue: orders}\ninto: depth",
      .result = "An object with SQS's names, and with numbers and booleans as such.",
      .fetches = true,
  });
}

}  // namespace millrace::nodes
