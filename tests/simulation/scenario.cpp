#include "simulation/scenario.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"

namespace millrace::simulation {
namespace {

bool chance(Random& random, double share) {
  return random.fraction() < share;
}

std::size_t below(Random& random, std::size_t limit) {
  return random.next() % limit;
}

template <class T>
T one_of(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[below(random, choices.size())];
}

std::vector<Order> make_orders(Random& random, const Scenario& scenario) {
  const std::size_t groups = one_of(random, {1, 3, 20});
  const Duration spread = one_of<Duration>(random, {0s, 1s, 30s});
  const double slow_share = one_of(random, {0.0, 0.05});
  const double flaky_share = one_of(random, {0.0, 0.05});
  const bool large = chance(random, 0.01);
  std::vector<Order> orders(large ? 12 : 10 + below(random, 50));
  Duration arrives{};
  for (Order& order : orders) {
    order.group = static_cast<int>(below(random, groups));
    order.arrives = arrives += random.between(0s, 2 * spread / static_cast<int>(orders.size()));
    order.takes = random.between(0s, chance(random, slow_share) ? Duration(3 * scenario.visibility_timeout) : 300ms);
    order.padding = large ? 200'000 : 0;
    if (chance(random, flaky_share)) order.refusals = one_of(random, {1, 2});
    if (scenario.scripts && chance(random, 0.1)) order.kind = Order::Kind::filtered;
  }
  if (chance(random, 0.3)) {
    orders[below(random, orders.size())].kind = one_of(random, {Order::Kind::poison, Order::Kind::undecodable});
  }
  return orders;
}

}  // namespace

Scenario::Scenario(Random& random)
    : fifo(chance(random, 0.5)),
      // Starting JavaScript takes longer than all the rest of a run.
      scripts(chance(random, 0.05)),
      duplicates(!fifo && chance(random, 0.2)),
      backoff(chance(random, 0.3)),
      concurrency(one_of(random, {0, 0, 1, 4})),
      replicas(one_of(random, {1, 1, 2, 3})),
      visibility_timeout(one_of(random, {2s, 5s, 30s})),
      round_trip(one_of<Duration>(random, {1ms, 20ms, 100ms})),
      fault_share(one_of(random, {0.0, 0.0, 0.03, 0.2})),
      orders(make_orders(random, *this)),
      events(below(random, 5)) {
  using enum Event::Kind;
  for (Event& event : events) {
    event = {one_of(random, {kill, restart, restart, reload, pause, sqs_down, service_down}),
             random.between(0s, one_of<Duration>(random, {300ms, 10s})), random.between(0s, 40s),
             below(random, replicas)};
  }
}

std::string Scenario::file(int revision) const {
  return fmt::format(R"(
connections: {{default: {{region: eu-west-1}}}}
queues:
  in: {{fifo: {0}, visibility_timeout: {1}, dead_letter: {{queue: dead, after: 25}}}}
  out: {{fifo: {0}}}
  dead: {{fifo: {0}}}
pipelines:
  relay:
    description: revision {2}
    trigger: {{sqs: {{queue: in, concurrency: {3}{4}}}}}
    steps: [{5}{{http: {{url: "http://service/", method: POST}}, into: reply, timeout: 5m}}, {{sqs_send: out}}]
)",
                     fifo, visibility_timeout.count(), revision,
                     concurrency == 0 ? "auto" : std::to_string(concurrency),
                     backoff ? ", backoff: {first: 1s, max: 10s}" : "",
                     scripts ? "{filter: body.keep}, {set: {next: body.n + 1}}, " : "");
}

std::string Scenario::body(std::size_t order) const {
  const Order::Kind kind = orders[order].kind;
  return fmt::format(R"({{"n":{},"keep":{},"note":"{}{}"{})", order, kind != Order::Kind::filtered, secret,
                     std::string(orders[order].padding, '.'), kind == Order::Kind::undecodable ? "" : "}");
}

bool Scenario::has(Event::Kind kind) const {
  return std::ranges::contains(events, kind, &Event::kind);
}

std::size_t order_in(std::string_view body) {
  body.remove_prefix(body.find(':') + 1);
  return parse_number<std::size_t>(body.substr(0, body.find(','))).value();
}

}  // namespace millrace::simulation
