#include "broker/http/inspection.hpp"

#include <array>

#include "broker/http/actions.hpp"
#include "sqs/validation.hpp"

namespace millrace::broker {
namespace {

using sqs::wire::Fields;

/// Shows any whole number or enumerator as the wire's kind of number.
template <class Number>
void describe_number(Fields& fields, std::string_view name, Number& number) {
  std::optional<std::int64_t> shown = static_cast<std::int64_t>(number);
  fields.number(name, shown);
  // What a writer shows may be constant.
  if (shown && static_cast<Number>(*shown) != number) number = static_cast<Number>(*shown);
}

template <class Item>
void describe_items(Fields& fields, const sqs::wire::Names& names, std::vector<Item>& items,
                    void (*describe_item)(Fields&, Item&)) {
  fields.list(names, items.size(), [&](Fields& item, std::size_t index) {
    describe_item(item, index < items.size() ? items[index] : items.emplace_back());
  });
}

void describe_peeked(Fields& fields, PeekedMessage& shape) {
  sqs::wire::describe(fields, shape.message);
  describe_number(fields, "Position", shape.position);
  describe_number(fields, "State", shape.state);
  fields.map({"Failure", "Failure"}, shape.failure);
}

void describe_position(Fields& fields, Position& position) {
  describe_number(fields, "Position", position);
}

Task<net::HttpResponse> say_hello(Broker& /*broker*/, Call& call) {
  co_return call.reply(InspectionVersion{InspectionVersion::current});
}

Task<net::HttpResponse> peek_messages(Broker& broker, Call& call) {
  co_return call.reply(broker.peek(call.read<PeekRequest>()));
}

Task<net::HttpResponse> remove_messages(Broker& broker, Call& call) {
  auto request = call.read<PeekedPositions>();
  const TakenCount taken{co_await broker.remove_peeked(request.queue_url, std::move(request.positions))};
  co_return call.reply(taken);
}

Task<net::HttpResponse> move_messages(Broker& broker, Call& call) {
  auto request = call.read<PeekedPositions>();
  if (request.destination_url.empty()) throw sqs::missing_parameter("DestinationUrl");
  const TakenCount taken{
      co_await broker.redrive_peeked(request.queue_url, std::move(request.positions), request.destination_url)};
  co_return call.reply(taken);
}

Task<net::HttpResponse> send_messages(Broker& broker, Call& call) {
  const auto batch = call.read<sqs::wire::Batch<sqs::OutgoingMessage>>();
  const std::vector<sqs::SendOutcome> outcomes = co_await broker.send_many(batch.queue_url, batch.entries);
  sqs::wire::BatchResult result{"SendMessageBatchResultEntry"};
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    const auto& [receipt, failure] = outcomes[index];
    if (failure) {
      result.failed.push_back({batch.ids[index], true, failure->error.aws_code, failure->error.message});
    } else {
      result.successful.push_back({batch.ids[index], receipt});
    }
  }
  co_return call.reply(result);
}

}  // namespace

void describe(Fields& fields, InspectionVersion& shape) {
  fields.number("InspectionVersion", shape.number);
}

void describe(Fields& fields, PeekRequest& shape) {
  fields.text("QueueUrl", shape.queue_url);
  describe_number(fields, "From", shape.from);
  describe_number(fields, "Limit", shape.limit);
}

void describe(Fields& fields, PeekPage& shape) {
  describe_items(fields, {"Messages", "Message"}, shape.messages, describe_peeked);
  // No message has position 0.
  Position next = shape.next.value_or(0);
  describe_number(fields, "Next", next);
  if (next != shape.next.value_or(0)) shape.next = next;
}

void describe(Fields& fields, PeekedPositions& shape) {
  fields.text("QueueUrl", shape.queue_url);
  describe_items(fields, {"Entries", "Entry"}, shape.positions, describe_position);
  fields.text("DestinationUrl", shape.destination_url);
}

void describe(Fields& fields, TakenCount& shape) {
  describe_number(fields, "Count", shape.count);
}

std::span<const Action> inspection_actions() {
  static constexpr auto actions = std::to_array<Action>({
      {hello_action, say_hello},
      {peek_action, peek_messages},
      {remove_action, remove_messages},
      {move_action, move_messages},
      {send_action, send_messages},
  });
  return actions;
}

}  // namespace millrace::broker
