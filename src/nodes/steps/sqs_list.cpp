#include "nodes/shared/queue_target.hpp"

namespace millrace::nodes {
namespace {

class SqsList final : public Step {
 public:
  struct Settings : ConnectionSettings {
    void describe(Fields& fields) {
      fields.add("prefix", prefix, "Only the queues whose names start with this.");
      fields.add("max_items", max_items, "The most to list.").range(1, 10'000);
      describe_connection(fields);
    }

    void check(Check& check) const { use("", {"sqs:ListQueues"}, check); }

    Dynamic<std::string> prefix;
    Dynamic<int> max_items = 1000;
  };

  SqsList(Settings settings, Pipeline& pipeline) : settings_(std::move(settings)), pipeline_(pipeline) {}

  Task<Ending> run(Call& call) override {
    constexpr int page_size = 1000;
    const Definition& file = pipeline_.file();
    // A file whose queues are all given by URL lives on AWS, though it names no connection.
    const bool all_referenced = !file.queues.empty() && std::ranges::none_of(file.queues, &QueueDefinition::is_managed);
    const std::shared_ptr<sqs::Api> api = pipeline_.queues().api(
        file.connection_for(settings_.connection_name(call, file), all_referenced), call.get(settings_.call_timeout));

    std::vector<Value> urls;
    sqs::ListQueuesRequest request{.prefix = call.get(settings_.prefix)};
    int wanted = call.get(settings_.max_items);
    do {
      request.max_results = std::min(wanted, page_size);
      const sqs::QueuePage page = co_await api->list_queues(request);
      for (const std::string& url : page.queue_urls) {
        if (wanted-- > 0) urls.push_back(Value::string(url));
      }
      request.next_token = page.next_token;
    } while (request.next_token && wanted > 0);

    call.message.sqs = {.operation = "list", .count = urls.size()};
    call.give(
        Value::object({{"count", Value::from_json(std::to_string(urls.size()))}, {"queueUrls", Value::array(urls)}}));
    co_return Ending::next();
  }

 private:
  Settings settings_;
  Pipeline& pipeline_;
};

}  // namespace

StepType sqs_list_step() {
  return step_type<SqsList>({
      .name = "sqs_list",
      .category = "SQS",
      .summary = "Lists the queues on a connection, through as many pages as it takes.",
      .example = "sqs_list: {prefix: orders-}",
      .result = "`{count, queueUrls}`",
      .fetches = true,
  });
}

}  // namespace millrace::nodes
