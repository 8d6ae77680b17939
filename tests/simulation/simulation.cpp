#include "simulation/simulation.hpp"

#include "admin/rehearsal/virtual_host.hpp"
#include "base/log.hpp"
#include "base/task_group.hpp"
#include "engine/file/load.hpp"
#include "engine/provisioning.hpp"
#include "engine/runtime.hpp"
#include "nodes/all.hpp"

namespace millrace::simulation {
namespace {

/// Longer than the slowest order, so that a drain cuts no run short.
constexpr Duration grace = 2min;

struct Replica {
  Replica(admin::VirtualHost& world, sqs::Api& sqs, Plant plant) : link(world.loop, sqs, plant), host(world.host()) {
    host.connect = [this](const auto& /*connection*/) {
      return std::shared_ptr<sqs::Api>(std::shared_ptr<void>(), &link);
    };
  }

  Link link;
  engine::Host host;
  std::optional<engine::Runtime> runtime;
};

class Simulation {
 public:
  Simulation(std::uint64_t seed, Plant plant)
      : world_(seed), capture_([this](log::Level /*level*/, std::string_view line) { tell(line); }) {
    world_.service = [this](const net::Origin& /*origin*/, const net::HttpRequest& request) { return serve(request); };
    witness_.round_trip = 0s;
    if (scenario_.duplicates) witness_.duplicates = [this] { return loop_.random().fraction() < 0.1; };
    for (std::size_t index = 0; index < scenario_.replicas; ++index) replicas_.emplace_back(world_, witness_, plant);
    set_faults(scenario_.fault_share);
  }

  Verdict run() { return block_on(loop_, play()); }

 private:
  Task<Verdict> play() {
    const auto broker = [this]() -> sqs::Api& { return world_.broker; };
    co_await engine::provision_embedded(*load(true), broker);
    TaskGroup senders(loop_);
    senders.spawn(send_orders());
    for (Replica& replica : replicas_) co_await start(replica);
    for (const Event& event : scenario_.events) {
      co_await Sleep(loop_, event.after);
      co_await happen(event, replicas_[event.replica]);
    }
    co_await senders.join();
    for (const Time end = loop_.now() + 2h; left_on_queue() > 0 && loop_.now() < end;) co_await Sleep(loop_, 5s);
    set_faults(0);
    co_await Sleep(loop_, 2min);
    co_await count_polls_for(2min, 8);
    for (Replica& replica : replicas_) co_await stop(replica);

    std::set<std::size_t> dead_letters;
    for (const auto& message : world_.messages_on(scenario_.queue("dead"))) dead_letters.insert(order_in(message.body));
    judge_.ended(dead_letters, left_on_queue());
    co_return Verdict{judge_.breaches(), std::move(story_)};
  }

  void tell(std::string_view line) {
    judge_.logged(line);
    story_ += fmt::format("{:9.3f} {}\n", to_seconds(loop_.now() - began_), line);
  }

  std::shared_ptr<const engine::Definition> load(bool local = false) {
    return engine::load(scenario_.file(++revision_), {.types = nodes::all(), .local = local}).definition;
  }

  void set_faults(double share) {
    for (Replica& replica : replicas_) {
      replica.link.round_trip = scenario_.round_trip;
      replica.link.jitter = scenario_.round_trip;
      replica.link.fail_at_random(share);
    }
  }

  std::size_t left_on_queue() {
    const std::vector<broker::QueueSummary> queues = world_.broker.summaries();
    return std::ranges::find(queues, scenario_.queue("in"), &broker::QueueSummary::name)->depth.total();
  }

  Task<> send_orders() {
    for (std::size_t index = 0; index < scenario_.orders.size(); ++index) {
      const Order& order = scenario_.orders[index];
      if (began_ + order.arrives > loop_.now()) co_await Sleep(loop_, began_ + order.arrives - loop_.now());
      sqs::OutgoingMessage message{.body = scenario_.body(index)};
      if (scenario_.fifo) {
        message.group_id = std::to_string(order.group);
        message.dedup_id = std::to_string(index);
      }
      co_await world_.broker.send_message(scenario_.queue("in"), message);
    }
  }

  Task<net::HttpResponse> serve(const net::HttpRequest& request) {
    if (service_is_down_) co_return net::HttpResponse{503};
    const std::size_t index = order_in(request.body);
    const Order& order = scenario_.orders[index];
    const int call = judge_.call_began(index);
    bool accepted = false;
    // Also when the replica is killed, which cancels this task.
    const std::shared_ptr<void> report(nullptr, [&](void* /*nothing*/) { judge_.call_ended(index, accepted); });
    co_await Sleep(loop_, order.takes);
    accepted = order.kind == Order::Kind::good && call > order.refusals;
    co_return net::HttpResponse{.status = accepted ? 200 : 400, .body = request.body.substr(0, 100)};
  }

  Task<> start(Replica& replica) {
    replica.link.handles.clear();
    co_await replica.runtime.emplace(replica.host).apply(load(), grace);
  }

  Task<> stop(Replica& replica) {
    const Time asked = loop_.now();
    co_await replica.runtime->drain(grace);
    replica.runtime.reset();
    judge_.drained(replica.link.handles, loop_.now() - asked, grace);
  }

  int polls() {
    int total = 0;
    for (Replica& replica : replicas_) total += replica.link.calls[Link::Action::receive];
    return total;
  }

  Task<> count_polls_for(Duration time, int allowed_to_each) {
    const int before = polls();
    co_await Sleep(loop_, time);
    judge_.polled_in_vain(polls() - before, allowed_to_each * static_cast<int>(replicas_.size()));
  }

  Task<> happen(const Event& event, Replica& replica) {
    constexpr std::array names{"kill", "restart", "reload", "pause", "SQS down", "service down"};
    tell(fmt::format("* {}, replica {}", names.at(static_cast<std::size_t>(event.kind)), event.replica));
    switch (event.kind) {
      case Event::Kind::kill:
        replica.runtime.reset();
        co_await Sleep(loop_, event.lasts / 10);
        co_await start(replica);
        break;
      case Event::Kind::restart:
        co_await stop(replica);
        co_await start(replica);
        break;
      case Event::Kind::reload: co_await replica.runtime->apply(load(), grace); break;
      case Event::Kind::pause:
        replica.runtime->find("relay")->set_paused(true);
        co_await Sleep(loop_, event.lasts / 10);
        replica.runtime->find("relay")->set_paused(false);
        break;
      case Event::Kind::sqs_down:
        for (Replica& each : replicas_) {
          each.link.refuse = [](Link::Action /*action*/) {
            return Error(ErrorType::network, "the connection was refused");
          };
        }
        co_await count_polls_for(event.lasts, 25);
        set_faults(scenario_.fault_share);
        break;
      case Event::Kind::service_down:
        service_is_down_ = true;
        co_await Sleep(loop_, event.lasts);
        service_is_down_ = false;
        break;
    }
  }

  admin::VirtualHost world_;
  Loop& loop_ = world_.loop;
  const Time began_ = loop_.now();
  const Scenario scenario_{loop_.random()};
  Judge judge_{scenario_};
  std::string story_ = scenario_.file(0) + fmt::format("{} orders, {} replicas, round trip {}, {} of calls fail\n",
                                                       scenario_.orders.size(), scenario_.replicas,
                                                       format_duration(scenario_.round_trip), scenario_.fault_share);
  log::Capture capture_;
  Witness witness_{loop_, world_.broker, judge_};
  int revision_ = 0;
  bool service_is_down_ = false;
  std::deque<Replica> replicas_;
};

}  // namespace

Verdict simulate(std::uint64_t seed, Plant plant) {
  return Simulation(seed, plant).run();
}

}  // namespace millrace::simulation
