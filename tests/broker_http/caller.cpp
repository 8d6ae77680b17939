#include "broker_http/caller.hpp"

#include "base/text.hpp"

namespace millrace::broker {

std::string Reply::at(std::string_view path) const {
  std::optional<Value> value = Value::from_json(body.empty() ? "{}" : body);
  for (const std::string_view step : split(path, '.')) {
    if (const auto index = parse_number<std::size_t>(step)) {
      const std::vector<Value> elements = value->elements();
      value = *index < elements.size() ? std::optional(elements[*index]) : std::nullopt;
    } else {
      value = value->member(step);
    }
    if (!value) return "(none)";
  }
  return std::string(value->bytes());
}

std::string Reply::header(std::string_view name) const {
  return std::string(net::find_header(headers, name).value_or("(none)"));
}

std::string Reply::outcome() const {
  if (status == 200) return "200";
  const std::string code = header("x-amzn-query-error");
  const std::string_view short_code = split(split(code, ';').front(), '.').back();
  return fmt::format("{} {}: {}", status, short_code, at("message"));
}

net::HttpRequest Caller::json_request(std::string_view action, std::string_view members) {
  std::string body = "{";
  for (const char letter : members) {
    if (letter == '`') body += '\\';
    body += letter == '\'' || letter == '`' ? '"' : letter;
  }
  return {.method = "POST",
          .headers = {{"Host", "localhost:9324"},
                      {"Content-Type", "application/x-amz-json-1.0"},
                      {"X-Amz-Target", fmt::format("AmazonSQS.{}", action)}},
          .body = body + "}"};
}

Reply Caller::send(net::HttpRequest request) {
  return {block_on(loop, endpoint.answer(request))};
}

Reply Caller::on(std::string_view queue, std::string_view action, std::string_view members) {
  return call(action, fmt::format("'QueueUrl':'http://localhost:9324/000000000000/{}'{}{}", queue,
                                  members.empty() ? "" : ",", members));
}

Reply Caller::get(std::string target, net::Headers headers) {
  headers.emplace_back("Host", "localhost:9324");
  return send({.target = std::move(target), .headers = std::move(headers)});
}

void Caller::create(std::string_view name, std::string_view attributes) {
  EXPECT_EQ(call("CreateQueue", fmt::format("'QueueName':'{}','Attributes':{{{}}}", name, attributes)).outcome(),
            "200");
}

void Caller::fill_fifo(std::string_view name, const std::vector<std::string>& bodies) {
  create(name, "'FifoQueue':'true','ContentBasedDeduplication':'true'");
  for (const std::string& body : bodies) {
    const std::string members = fmt::format("'MessageBody':'{}','MessageGroupId':'{}'", body, body[0]);
    EXPECT_EQ(on(name, "SendMessage", members).outcome(), "200");
  }
}

Reply Caller::receive(std::string_view queue, int most, std::string_view members) {
  return on(
      queue, "ReceiveMessage",
      fmt::format("'MaxNumberOfMessages':{},'AttributeNames':['All']{}{}", most, members.empty() ? "" : ",", members));
}

std::string Caller::bodies(const Reply& reply) {
  EXPECT_EQ(reply.outcome(), "200");
  std::vector<std::string> found;
  for (const Value& message : Value::from_json(reply.body).member("Messages").value_or(Value()).elements()) {
    found.emplace_back(message.member("Body")->bytes());
  }
  return join(found, " ");
}

std::string Caller::handle(const Reply& reply, int index) {
  return fmt::format("'ReceiptHandle':'{}'", reply.at(fmt::format("Messages.{}.ReceiptHandle", index)));
}

std::string Caller::attribute(std::string_view queue, std::string_view name) {
  return on(queue, "GetQueueAttributes", "'AttributeNames':['All']").at(fmt::format("Attributes.{}", name));
}

std::string Caller::arn(std::string_view queue) {
  return fmt::format("arn:aws:sqs:us-east-1:000000000000:{}", queue);
}

}  // namespace millrace::broker
