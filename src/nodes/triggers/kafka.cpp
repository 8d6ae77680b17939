#include "base/text.hpp"
#include "nodes/streams/kafka_consumer.hpp"
#include "nodes/streams/stream_trigger.hpp"

namespace millrace::nodes {
namespace {

class KafkaSource final : public StreamMessage {
 public:
  KafkaSource(const KafkaPartition& partition, KafkaRecord record, WallTime fired)
      : StreamMessage(fired, id_of(partition, record), fmt::format("{}/{}", partition.topic, partition.number),
                      std::move(record.value), std::move(record.headers)),
        partition_(partition),
        record_(std::move(record)) {}

  void write_meta(JsonWriter& meta) const override {
    StreamMessage::write_meta(meta);
    meta.member("topic", partition_.topic).member("partition", partition_.number).member("offset", record_.offset);
    if (record_.key) meta.member("key", as_text(*record_.key));
    if (record_.timestamp) meta.member("sentTimestamp", format_rfc3339(*record_.timestamp));
  }

  std::int64_t offset() const { return record_.offset; }

 private:
  /// The time tells apart the offsets of a topic that was made anew, which FIFO sends would take for repeats.
  static std::string id_of(const KafkaPartition& partition, const KafkaRecord& record) {
    return fmt::format("{}/{}/{}@{}", partition.topic, partition.number, record.offset,
                       record.timestamp.value_or(WallTime()).time_since_epoch().count());
  }

  const KafkaPartition& partition_;
  KafkaRecord record_;
};

class KafkaTrigger final : public StreamTrigger {
 public:
  struct Settings : StreamSettings {
    void describe(Fields& fields) {
      fields.add("broker", brokers, "`host:port`, or a list of them.").required();
      fields.add("topic", topics, "A name, a pattern that starts with `^`, or a list of them.").required();
      fields.add("group", group, "The consumer group. Its members share the partitions.")
          .defaults_to("`millrace-` and the pipeline's name");
      fields.add("start", start, "Where a group with no committed offset starts.").one_of({"earliest", "latest"});
      StreamSettings::describe(fields);
      fields.add("mechanism", mechanism, "How `username` signs in.")
          .one_of({"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"});
      fields.add("options", options, "Any other properties of librdkafka.").secret();
    }

    void check(Check& check) const {
      StreamSettings::check(check);
      require_filled(check, "broker", !join(brokers, "").empty());
      require_filled(check, "topic", !topics.empty() && std::ranges::count(topics, "") == 0);
      for (const auto& [name, value] : options) {
        if (name.ends_with("enable.auto.offset.store") || name.ends_with("enable.auto.commit")) {
          check.error("options", fmt::format("`{}` would break committing after success; remove it", name));
        } else {
          check.loader.report_at(check.position_of("options"), [&] { check_kafka_property(name, value); });
        }
      }
    }

    KafkaProperties properties(const Pipeline& pipeline) const {
      const std::optional<TlsFiles> files = tls_files(pipeline.file());
      KafkaProperties all{
          {"bootstrap.servers", join(brokers, ",")},
          {"client.id", "millrace"},
          {"group.id", group.empty() ? "millrace-" + pipeline.name() : group},
          {"auto.offset.reset", start},
          {"enable.auto.offset.store", "false"},
          {"auto.commit.interval.ms", "1000"},
          {"statistics.interval.ms", "3000"},
          {"queued.max.messages.kbytes", "8192"},
          {"security.protocol", std::string(username.empty() ? "" : "sasl_") + (files ? "ssl" : "plaintext")},
      };
      if (!username.empty()) {
        all.insert(all.end(),
                   {{"sasl.mechanism", mechanism}, {"sasl.username", username}, {"sasl.password", password}});
      }
      if (files) {
        all.insert(all.end(), {{"ssl.endpoint.identification.algorithm", "https"},
                               {"ssl.ca.location", files->ca_file},
                               {"ssl.certificate.location", files->cert_file},
                               {"ssl.key.location", files->key_file}});
      }
      std::erase_if(all, [](const auto& property) { return property.second.empty(); });
      all.insert(all.end(), options.begin(), options.end());
      return all;
    }

    std::vector<std::string> brokers;
    std::vector<std::string> topics;
    std::string group;
    std::string start = "earliest";
    std::string mechanism = "PLAIN";
    Entries<std::string> options;
  };

  KafkaTrigger(const Settings& settings, Pipeline& pipeline)
      : StreamTrigger(settings, pipeline),
        topics_(settings.topics),
        consumer_(pipeline.loop(), pipeline.name(), settings.properties(pipeline),
                  [this](KafkaPartition& partition) { return read(partition); }) {}

  void start() override { consumer_.subscribe(topics_); }

  Task<> drain(Time deadline) override {
    begin_drain();
    return consumer_.close(deadline);
  }

  std::string describe() const override { return "Kafka topic " + join(topics_, ", "); }
  std::optional<Error> trouble() const override {
    return consumer_.trouble() ? consumer_.trouble() : StreamTrigger::trouble();
  }
  bool is_connected() const override { return consumer_.has_joined() && !consumer_.trouble(); }

 private:
  Task<> read(KafkaPartition& partition) {
    const auto commit = [&partition](const StreamMessage& last) {
      partition.mark_done(static_cast<const KafkaSource&>(last).offset());
    };
    for (Pace pace;;) {
      co_await wait_while_paused();
      if (draining()) break;
      StreamBatch batch;
      for (KafkaRecord& record : partition.take(pace.batch_size)) {
        batch.push_back(std::make_unique<KafkaSource>(partition, std::move(record), pipeline().loop().wall_time()));
      }
      if (batch.empty()) {
        co_await consumer_.activity().wait();
      } else {
        co_await run_in_order(batch, pace, commit);
      }
    }
  }

  std::vector<std::string> topics_;
  KafkaConsumer consumer_;
};

}  // namespace

TriggerType kafka_trigger() {
  return trigger_type<KafkaTrigger>({
      .name = "kafka",
      .category = "Streams",
      .summary = "Reads Kafka topics, each partition in order, and commits an offset only once its run has succeeded.",
      .example = "kafka: {broker: \"localhost:9092\", topic: orders}",
  });
}

}  // namespace millrace::nodes
