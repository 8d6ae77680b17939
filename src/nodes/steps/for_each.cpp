#include "engine/items.hpp"
#include "nodes/node.hpp"

namespace millrace::nodes {
namespace {

class ForEach final : public Step {
 public:
  struct Settings {
    void describe(Fields& fields) {
      fields.add("in", in, "An expression that gives an array.").kind(FieldKind::expression).required();
      fields.add("steps", steps, "They see `item` and `index`, and the body starts as the item.").required();
      fields.add("concurrency", concurrency, "So many items at once, in no order.")
          .range(1, 10'000)
          .defaults_to("in order, with writes to SQS sharing their calls");
    }

    Dynamic<Value> in;
    StepList steps;
    std::optional<int> concurrency;
  };

  ForEach(Settings settings, Pipeline& pipeline)
      : settings_(std::move(settings)), loop_(pipeline.loop()), steps_(settings_.steps, pipeline) {}

  Task<Ending> run(Call& call) override {
    const Value list = call.get(settings_.in);
    if (list.kind() != Value::Kind::array) {
      throw Error(ErrorType::script, fmt::format("`in` gave {}, not an array", describe(list.kind())),
                  "Check its expression.");
    }
    const std::vector<Value> elements = list.elements();
    Value::Members locals = call.message.locals.members();
    std::erase_if(locals, [](const auto& local) { return local.first == "item" || local.first == "index"; });
    std::map<std::size_t, Value> results;

    Items items{.count = elements.size(),
                .place = call.run.place,
                .concurrency = settings_.concurrency,
                .vars_bytes = call.message.vars.bytes().size()};
    items.make = [&](std::size_t index) {
      Message message = call.message;
      message.set_body(elements[index]);
      Value::Members own = locals;
      own.emplace_back("item", elements[index]);
      own.emplace_back("index", Value::from_json(std::to_string(index)));
      message.locals = Value::object(own);
      return message;
    };
    if (call.wants_result())
      items.finished = [&](std::size_t index, Message& result) { results[index] = result.body(); };

    const Ending ending = co_await run_items(loop_, steps_, call.run.source, items);
    if (ending.failure) co_return ending;
    std::vector<Value> bodies;
    bodies.reserve(results.size());
    for (auto& [index, body] : results) bodies.push_back(std::move(body));
    call.give(Value::array(bodies));
    co_return Ending::next();
  }

 private:
  Settings settings_;
  Loop& loop_;
  Steps steps_;
};

}  // namespace

StepType for_each_step() {
  return step_type<ForEach>({
      .name = "for_each",
      .category = "Flow",
      .summary =
          "Runs steps for each element of an array. A `filter` or an `on_error` inside it ends only that item; a "
          "failure stops the loop. Afterwards the message is as it was before.",
      .example = "for_each:\n  in: body.items\n  steps: [{sqs_send: {queue: picking}}]",
      .kind = StepKind::fan_out,
      .result = "An array of the items' last bodies, without those that were dropped.",
  });
}

}  // namespace millrace::nodes
