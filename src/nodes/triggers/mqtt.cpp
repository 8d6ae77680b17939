#include "base/deadline.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "nodes/streams/mqtt_connection.hpp"
#include "nodes/streams/stream_trigger.hpp"

namespace millrace::nodes {
namespace {

class MqttSource final : public StreamMessage {
 public:
  /// MQTT gives a message no lasting id, so a redelivery gets a new one.
  MqttSource(MqttPublication publication, Loop& loop)
      : StreamMessage(loop.wall_time(), format_uuid(loop.random().uuid()), publication.topic,
                      std::move(publication.payload), std::move(publication.properties)),
        publication_(std::move(publication)) {}

  void write_meta(JsonWriter& meta) const override {
    StreamMessage::write_meta(meta);
    meta.member("topic", publication_.topic).member("qos", publication_.qos).member("retained", publication_.retained);
  }

 private:
  MqttPublication publication_;
};

class MqttTrigger final : public StreamTrigger {
 public:
  struct Settings : StreamSettings {
    void describe(Fields& fields) {
      fields.add("broker", broker, "`host:port`. The port is 1883 if left out, or 8883 with `tls`.").required();
      fields.add("topic", topics, "A topic, a filter with `+` or `#`, or a list of them.").required();
      fields.add("client_id", client_id, "Names the session that the broker keeps. Each replica needs its own.")
          .defaults_to("`millrace-` and the pipeline's name");
      StreamSettings::describe(fields);
      fields.add("protocol", protocol, "The version of MQTT.").one_of({"5", "3.1.1"});
      fields.add("keep_alive", keep_alive, "How soon each side finds out that the other is gone.").range(5s, 18h);
      fields.add("session_expiry", session_expiry, "MQTT 5: how long the broker keeps messages while Millrace is away.")
          .range(1s, 24h * 365);
    }

    void check(Check& check) const {
      StreamSettings::check(check);
      require_filled(check, "broker", !broker.empty());
      require_filled(check, "topic", !topics.empty());
      if (!std::ranges::all_of(topics, is_mqtt_filter)) {
        check.error("topic",
                    "`+` must be a whole level of a topic, and `#` the whole last one, as in \"plant/+/alarms/#\"");
      }
      if (broker.contains("://")) {
        check.error("broker", "`broker` takes no scheme; write `host:port`, and `tls: true` for TLS");
      } else if (!broker.empty()) {
        check.loader.report_at(check.position_of("broker"), [this] { address(); });
      }
      if (client_id.empty()) return;
      if (const std::optional<std::string> other = check.loader.claim(fmt::format("mqtt {} {}", broker, client_id))) {
        check.error(
            "client_id",
            fmt::format("pipeline `{}` has this `client_id` too, and they would evict each other; change one", *other));
      }
    }

    net::Address address() const {
      const bool has_port = !broker.ends_with(']') && broker.contains(':');
      return net::parse_address(has_port ? broker : broker + (tls && tls->enabled ? ":8883" : ":1883"));
    }

    MqttOptions options(const Pipeline& pipeline) const {
      return {.broker = address(),
              .topics = topics,
              .client_id = client_id.empty() ? "millrace-" + pipeline.name() : client_id,
              .username = username,
              .password = password,
              .tls = tls_files(pipeline.file()),
              .version_5 = protocol == "5",
              .keep_alive = keep_alive,
              .session_expiry = session_expiry};
    }

    std::string broker;
    std::vector<std::string> topics;
    std::string client_id;
    std::string protocol = "5";
    Seconds keep_alive = 60s;
    Seconds session_expiry = 7 * 24h;
  };

  MqttTrigger(const Settings& settings, Pipeline& pipeline)
      : StreamTrigger(settings, pipeline), options_(settings.options(pipeline)), running_(pipeline.loop()) {
    if (pipeline.host().io == nullptr)
      throw Error(ErrorType::configuration, "MQTT cannot be read in a test or a trial run");
    const MqttConnection unused(*pipeline.host().io, options_);  // Throws now for what could never work.
  }

  void start() override { running_.spawn(stay_connected()); }

  Task<> drain(Time deadline) override {
    begin_drain();
    if (dialling_) running_.cancel();
    return join_by(pipeline().loop(), running_, deadline);
  }

  std::string describe() const override { return "MQTT topic " + join(options_.topics, ", "); }
  std::optional<Error> trouble() const override { return trouble_ ? trouble_ : StreamTrigger::trouble(); }
  bool is_connected() const override { return has_subscribed_ && !trouble_; }

 private:
  Task<> stay_connected() {
    constexpr Backoff reconnecting{250ms, 30s};
    for (int failures = 0;;) {
      co_await wait_while_paused();
      if (draining()) break;
      const Time start = pipeline().loop().now();
      const Result<void> ended = co_await attempt(read_until_stopped());
      if (ended.ok()) continue;
      trouble_ = ended.error();
      log::warn("{}: {}", pipeline().name(), trouble_->describe());
      failures = pipeline().loop().now() - start > reconnecting.max ? 1 : failures + 1;
      co_await rest(reconnecting.jittered(failures, pipeline().loop().random()));
    }
  }

  Task<> read_until_stopped() {
    MqttConnection connection(*pipeline().host().io, options_);
    dialling_ = true;
    co_await connection.connect();
    dialling_ = false;
    bool announced = false;
    for (Pace pace; !draining() && !pipeline().paused();) {
      StreamBatch batch;
      for (MqttPublication& publication : co_await connection.receive(pace.batch_size)) {
        batch.push_back(std::make_unique<MqttSource>(std::move(publication), pipeline().loop()));
      }
      if (connection.is_subscribed() && !std::exchange(announced, true)) {
        trouble_.reset();
        has_subscribed_ = true;
        log::info("{}: subscribed on {}", pipeline().name(), to_string(options_.broker));
      }
      if (batch.empty()) continue;
      // Left unclosed, the connection acknowledges none of the batch.
      if (!co_await run_in_order(batch, pace, [](const StreamMessage&) {})) co_return;
    }
    co_await connection.close();
  }

  MqttOptions options_;
  std::optional<Error> trouble_;
  bool has_subscribed_ = false;
  /// It holds no message, and may wait minutes for a host that does not answer.
  bool dialling_ = false;
  TaskGroup running_;
};

}  // namespace

TriggerType mqtt_trigger() {
  return trigger_type<MqttTrigger>({
      .name = "mqtt",
      .category = "Streams",
      .summary = "Subscribes to MQTT topics, and acknowledges a message only once its run has succeeded.",
      .example = "mqtt: {broker: \"localhost:1883\", topic: plant/+/readings}",
  });
}

}  // namespace millrace::nodes
