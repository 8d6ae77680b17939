#include "delivery/world.hpp"

namespace millrace::delivery {

World::Replica::Replica(World& world, ConsumerOptions options, Handler handler)
    : queue(world.loop, world.network, {.name = world.name, .url = world.url}),
      consumer(world.loop, queue, std::move(options), std::move(handler)) {}

World::World(QueueSettings settings, std::uint64_t seed)
    : loop(seed),
      broker(loop, {}),
      network(loop, broker),
      capture_([this](log::Level, std::string_view line) { log_lines.emplace_back(line); }),
      producers_(loop) {
  name = settings.fifo ? "work.fifo" : "work";
  sqs::StringMap attributes{{"VisibilityTimeout", std::to_string(settings.visibility_timeout)}};
  if (settings.fifo) attributes["FifoQueue"] = "true";
  if (settings.dead_letter_after > 0) {
    dead_url = block_on(loop, broker.create_queue({"dead-" + name, attributes}));
    attributes["RedrivePolicy"] =
        fmt::format(R"({{"deadLetterTargetArn":"arn:aws:sqs:us-east-1:000000000000:dead-{}","maxReceiveCount":{}}})",
                    name, settings.dead_letter_after);
  }
  url = block_on(loop, broker.create_queue({name, attributes}));
}

Task<> World::store(Bodies bodies) {
  std::vector<sqs::OutgoingMessage> batch;
  for (const std::string& body : bodies) {
    sqs::OutgoingMessage& message = batch.emplace_back(sqs::OutgoingMessage{.body = body});
    if (name.ends_with(".fifo")) {
      message.group_id = group_of(message.body);
      message.dedup_id = std::to_string(++stored_);
    }
    if (batch.size() == 10 || message.body.size() > 1000 || &body == &bodies.back()) {
      co_await broker.send(url, batch);
      batch.clear();
    }
  }
}

void World::put(const Bodies& bodies) {
  block_on(loop, store(bodies));
}

void World::put(int count, const std::string& prefix) {
  Bodies bodies;
  bodies.reserve(count);
  for (int index = 0; index < count; ++index) bodies.push_back(prefix + std::to_string(index));
  put(bodies);
}

void World::trickle(int count, Duration gap) {
  producers_.spawn([](World& world, int total, Duration pause) -> Task<> {
    for (int index = 0; index < total; ++index) {
      co_await Sleep(world.loop, pause);
      co_await world.store(Bodies(1, fmt::format("t{}", index)));
    }
  }(*this, count, gap));
}

Task<> World::run_step(Step step, Delivery& delivery) {
  const std::string body = delivery.message.body.substr(0, 40);
  ++runs[body];
  co_await step(delivery);
  if (!delivery.failure) done.push_back(body);
}

Consumer& World::consume(Step step, ConsumerOptions options) {
  return consume_batches(
      [this, step = std::move(step)](std::span<Delivery* const> one) { return run_step(step, *one[0]); },
      std::move(options));
}

Consumer& World::consume_batches(Handler handler, ConsumerOptions options) {
  options.label = name;
  Consumer& consumer = replicas.emplace_back(*this, std::move(options), std::move(handler)).consumer;
  consumer.start();
  return consumer;
}

Step World::taking(Duration duration, std::function<std::optional<Error>(const Delivery&)> verdict) {
  return [this, duration, verdict = std::move(verdict)](Delivery& delivery) -> Task<> {
    if (duration > 0s) co_await Sleep(loop, duration);
    if (verdict) delivery.failure = verdict(delivery);
  };
}

Queue& World::connect() {
  return connections_.emplace_back(loop, network, QueueIdentity{.name = name});
}

void World::kill(const Consumer& consumer) {
  replicas.remove_if([&](const Replica& replica) { return &replica.consumer == &consumer; });
}

Duration World::run_until_done(std::size_t count, Duration limit) {
  const Time began = loop.now();
  bool late = false;
  Timer timer(loop, [&] { late = true; });
  timer.start(limit);
  loop.run_until([&] { return late || done.size() >= count; });
  EXPECT_GE(done.size(), count);
  return loop.now() - began;
}

Duration World::drain(Consumer& consumer, Duration grace) {
  const Time began = loop.now();
  block_on(loop, consumer.drain(began + grace));
  return loop.now() - began;
}

int World::count(const std::string& attribute) {
  return std::stoi(block_on(loop, broker.get_queue_attributes(url, {attribute})).at(attribute));
}

std::vector<sqs::ReceivedMessage> World::take(const std::string& queue_url) {
  const sqs::ReceiveRequest request{.queue_url = queue_url,
                                    .max_messages = 10,
                                    .visibility_timeout_seconds = 3600,
                                    .wait_seconds = 0,
                                    .system_attribute_names = {"All"}};
  std::vector<sqs::ReceivedMessage> all;
  while (true) {
    const std::vector<sqs::ReceivedMessage> some = block_on(loop, broker.receive(request));
    if (some.empty()) return all;
    for (const sqs::ReceivedMessage& message : some) {
      block_on(loop, broker.delete_message(queue_url, message.receipt_handle));
      all.push_back(message);
    }
  }
}

Bodies World::take_bodies(const std::string& queue_url) {
  Bodies bodies;
  for (const sqs::ReceivedMessage& message : take(queue_url)) bodies.push_back(message.body);
  return bodies;
}

int World::log_lines_with(std::string_view text) const {
  return static_cast<int>(
      std::ranges::count_if(log_lines, [&](const std::string& line) { return line.contains(text); }));
}

}  // namespace millrace::delivery
