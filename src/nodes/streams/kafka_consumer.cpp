#include "nodes/streams/kafka_consumer.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <span>
#include <thread>

#include <librdkafka/rdkafka.h>

#include "base/log.hpp"
#include "base/task_group.hpp"
#include "base/text.hpp"
#include "base/value.hpp"
#include "codec/json_syntax.hpp"

namespace millrace::nodes {
namespace {

using KafkaConfig = std::unique_ptr<rd_kafka_conf_t, decltype(&rd_kafka_conf_destroy)>;
using KafkaMessage = std::unique_ptr<rd_kafka_message_t, decltype(&rd_kafka_message_destroy)>;
using PartitionList =
    std::unique_ptr<rd_kafka_topic_partition_list_t, decltype(&rd_kafka_topic_partition_list_destroy)>;

constexpr std::size_t most_bytes_taken = std::size_t{2} << 20U;

KafkaConfig config_with(const KafkaProperties& properties) {
  KafkaConfig config(rd_kafka_conf_new(), rd_kafka_conf_destroy);
  for (const auto& [name, value] : properties) {
    // librdkafka's own text would quote the value, which may be a secret.
    const rd_kafka_conf_res_t result = rd_kafka_conf_set(config.get(), name.c_str(), value.c_str(), nullptr, 0);
    if (result == RD_KAFKA_CONF_OK) continue;
    throw Error(ErrorType::configuration,
                fmt::format("librdkafka does not {} `{}`",
                            result == RD_KAFKA_CONF_UNKNOWN ? "know" : "take that value for", name),
                "See CONFIGURATION.md in librdkafka's documentation.");
  }
  return config;
}

/// With a commit outstanding and the cluster gone, librdkafka waits for as long as a session lasts. That must hold up
/// neither the other pipelines nor the exit.
void destroy_client(rd_kafka_t* client) {
  std::packaged_task<void()> destroy(
      [client] { rd_kafka_destroy_flags(client, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE); });
  const std::future<void> destroyed = destroy.get_future();
  std::thread(std::move(destroy)).detach();
  destroyed.wait_for(500ms);
}

std::string bytes_at(const void* start, std::size_t size) {
  return start == nullptr ? std::string() : std::string(static_cast<const char*>(start), size);
}

KafkaRecord record_of(const rd_kafka_message_t& message) {
  KafkaRecord record{.offset = message.offset, .value = bytes_at(message.payload, message.len)};
  if (message.key != nullptr) record.key = bytes_at(message.key, message.key_len);
  if (const std::int64_t milliseconds = rd_kafka_message_timestamp(&message, nullptr); milliseconds >= 0) {
    record.timestamp = WallTime(std::chrono::milliseconds(milliseconds));
  }
  rd_kafka_headers_t* headers = nullptr;
  if (rd_kafka_message_headers(&message, &headers) != RD_KAFKA_RESP_ERR_NO_ERROR) return record;
  for (std::size_t index = 0; index < rd_kafka_header_cnt(headers); ++index) {
    const char* name = nullptr;
    const void* value = nullptr;
    std::size_t size = 0;
    rd_kafka_header_get_all(headers, index, &name, &value, &size);
    record.headers.emplace_back(name, bytes_at(value, size));
  }
  return record;
}

Error kafka_error(int code, std::string_view reason) {
  const std::string text = fmt::format("Kafka: {}", reason);
  switch (code) {
    case RD_KAFKA_RESP_ERR__AUTHENTICATION:
    case RD_KAFKA_RESP_ERR_SASL_AUTHENTICATION_FAILED:
      return {ErrorType::auth, text, "Check `username`, `password` and `mechanism`."};
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
      return {ErrorType::access_denied, text, "Allow this user to read the topic and the group."};
    case RD_KAFKA_RESP_ERR__SSL:
      return {ErrorType::tls, text, "Check `tls`, and that the port is the brokers' TLS port."};
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
    case RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC: return {ErrorType::not_found, text, "Create the topic, or correct `topic`."};
    default: return {ErrorType::network, text, "Check `broker`, and whether the cluster needs `tls` or a `username`."};
  }
}

}  // namespace

void check_kafka_property(const std::string& name, const std::string& value) {
  config_with({{name, value}});
}

KafkaPartition::KafkaPartition(KafkaConsumer& consumer, std::string topic_name, int partition_number)
    : topic(std::move(topic_name)),
      number(partition_number),
      consumer_(consumer),
      queue_(consumer.watched(rd_kafka_queue_get_partition(consumer.client_.get(), topic.c_str(), number))) {
  rd_kafka_queue_forward(queue_.get(), nullptr);
}

std::vector<KafkaRecord> KafkaPartition::take(std::size_t most) {
  std::vector<KafkaRecord> records;
  for (std::size_t bytes = 0; records.size() < most && bytes < most_bytes_taken;) {
    const KafkaMessage message(rd_kafka_consume_queue(queue_.get(), 0), rd_kafka_message_destroy);
    if (!message) break;
    if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      consumer_.note_failure(message->err, rd_kafka_message_errstr(message.get()));
      continue;
    }
    consumer_.trouble_.reset();
    bytes += message->len;
    records.push_back(record_of(*message));
  }
  return records;
}

void KafkaPartition::mark_done(std::int64_t offset) {
  const PartitionList list(rd_kafka_topic_partition_list_new(1), rd_kafka_topic_partition_list_destroy);
  rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), number)->offset = offset + 1;
  // It fails only if the partition has just been taken away, and then its next owner repeats the work.
  rd_kafka_offsets_store(consumer_.client_.get(), list.get());
}

struct KafkaConsumer::Reading {
  Reading(KafkaConsumer& consumer, const rd_kafka_topic_partition_t& entry)
      : partition(consumer, entry.topic, entry.partition), reader(consumer.loop_) {
    reader.spawn(read(consumer));
  }

  Task<> read(KafkaConsumer& consumer) {
    co_await consumer.activity_.wait();  // Until the rebalance is over.
    co_await consumer.reader_(partition);
  }

  KafkaPartition partition;
  TaskGroup reader;
};

/// Brings news from librdkafka's threads to the loop.
struct KafkaConsumer::Waker : std::enable_shared_from_this<Waker> {
  explicit Waker(KafkaConsumer& owner) : consumer(owner) {}

  void wake() {
    if (posted.exchange(true)) return;
    consumer.loop_.post([weak = weak_from_this()] {
      if (const std::shared_ptr<Waker> waker = weak.lock()) waker->consumer.serve();
    });
  }

  KafkaConsumer& consumer;
  std::atomic<bool> posted = false;
};

KafkaConsumer::KafkaConsumer(Loop& loop, std::string label, const KafkaProperties& properties, Reader reader)
    : loop_(loop),
      label_(std::move(label)),
      reader_(std::move(reader)),
      activity_(loop),
      tick_(loop, [this] { serve(); }),
      waker_(std::make_shared<Waker>(*this)) {
  KafkaConfig config = config_with(properties);
  rd_kafka_conf_set_opaque(config.get(), this);
  rd_kafka_conf_set_log_cb(config.get(), [](const rd_kafka_t*, int, const char* facility, const char* text) {
    log::debug("librdkafka: {}: {}", facility, text);
  });
  rd_kafka_conf_set_error_cb(config.get(), [](rd_kafka_t*, int code, const char* reason, void* self) {
    static_cast<KafkaConsumer*>(self)->note_failure(code, reason);
  });
  rd_kafka_conf_set_stats_cb(config.get(), [](rd_kafka_t*, char* json, std::size_t size, void* self) {
    static_cast<KafkaConsumer*>(self)->note_statistics({json, size});
    return 0;
  });
  rd_kafka_conf_set_rebalance_cb(
      config.get(), [](rd_kafka_t*, rd_kafka_resp_err_t event, rd_kafka_topic_partition_list_t* list, void* self) {
        static_cast<KafkaConsumer*>(self)->rebalance(event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS, list);
      });
  std::array<char, 512> problem{};
  rd_kafka_t* client = rd_kafka_new(RD_KAFKA_CONSUMER, config.get(), problem.data(), problem.size());
  if (client == nullptr) {
    throw Error(ErrorType::configuration, fmt::format("cannot make a Kafka client: {}", problem.data()),
                "Check the trigger's `tls` files and its `options`.");
  }
  std::ignore = config.release();  // NOLINT(bugprone-unused-return-value): the client owns it now
  client_.reset(client, destroy_client);
  rd_kafka_poll_set_consumer(client);
  events_ = watched(rd_kafka_queue_get_consumer(client));
}

KafkaConsumer::~KafkaConsumer() = default;

void KafkaConsumer::subscribe(const std::vector<std::string>& topics) {
  const PartitionList list(rd_kafka_topic_partition_list_new(1), rd_kafka_topic_partition_list_destroy);
  for (const std::string& topic : topics)
    rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), RD_KAFKA_PARTITION_UA);
  if (const rd_kafka_resp_err_t code = rd_kafka_subscribe(client_.get(), list.get())) {
    throw Error(ErrorType::configuration, fmt::format("cannot subscribe: {}", rd_kafka_err2str(code)),
                "Check `topic`.");
  }
  serve();
}

Task<> KafkaConsumer::close(Time deadline) {
  closing_ = true;
  activity_.notify_all();
  const Time last_moment = deadline - std::min<Duration>(2s, (deadline - loop_.now()) / 2);
  const auto is_busy = [](const std::unique_ptr<Reading>& reading) { return reading->reader.size() > 0; };
  while (std::ranges::any_of(readings_, is_busy) && loop_.now() < last_moment) co_await Sleep(loop_, 10ms);
  readings_.clear();

  deadline = std::min(deadline, loop_.now() + 5s);
  rd_kafka_error_destroy(rd_kafka_consumer_close_queue(client_.get(), events_.get()));
  while (rd_kafka_consumer_closed(client_.get()) == 0) {
    if (loop_.now() >= deadline) {
      log::warn("{}: Kafka did not confirm the last commit in time, so some messages may come again", label_);
      break;
    }
    co_await Sleep(loop_, 10ms);
  }
}

std::shared_ptr<rd_kafka_queue_t> KafkaConsumer::watched(rd_kafka_queue_t* queue) {
  rd_kafka_queue_cb_event_enable(
      queue, [](rd_kafka_t*, void* waker) { static_cast<Waker*>(waker)->wake(); }, waker_.get());
  return {queue, [](rd_kafka_queue_t* done) {
            rd_kafka_queue_cb_event_enable(done, nullptr, nullptr);
            rd_kafka_queue_destroy(done);
          }};
}

/// Polling runs the callbacks, and shows the group that this member is alive however slow its pipeline is.
void KafkaConsumer::serve() {
  waker_->posted = false;
  while (const KafkaMessage event{rd_kafka_consumer_poll(client_.get(), 0), rd_kafka_message_destroy}) {
    if (event->err != RD_KAFKA_RESP_ERR_NO_ERROR) note_failure(event->err, rd_kafka_message_errstr(event.get()));
  }
  // A poll stops at the first callback, and a queue announces only its first entry.
  tick_.start(rd_kafka_queue_length(events_.get()) > 0 ? 1ms : 1s);
  activity_.notify_all();
}

void KafkaConsumer::rebalance(bool assigned, rd_kafka_topic_partition_list_t* partitions) {
  for (const rd_kafka_topic_partition_t& entry : std::span(partitions->elems, partitions->cnt)) {
    std::erase_if(readings_, [&](const std::unique_ptr<Reading>& reading) {
      return reading->partition.topic == entry.topic && reading->partition.number == entry.partition;
    });
    if (assigned && !closing_) readings_.push_back(std::make_unique<Reading>(*this, entry));
  }
  if (std::string_view(rd_kafka_rebalance_protocol(client_.get())) == "COOPERATIVE") {
    rd_kafka_error_destroy(
        (assigned ? rd_kafka_incremental_assign : rd_kafka_incremental_unassign)(client_.get(), partitions));
  } else {
    rd_kafka_assign(client_.get(), assigned ? partitions : nullptr);
  }
  if (!assigned) return;
  // Also with no partition, as when a group has more members than partitions.
  has_joined_ = true;
  trouble_.reset();
  log::info("{}: reading {} Kafka partitions", label_, readings_.size());
}

void KafkaConsumer::note_failure(int code, std::string_view reason) {
  const bool only_sums_up = code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN && trouble_;
  if (only_sums_up || code == RD_KAFKA_RESP_ERR__PARTITION_EOF) return;
  trouble_ = kafka_error(code, reason);
  log::warn("{}: {}", label_, trouble_->describe());
}

/// librdkafka reports a connection that fails, but not its return, which on a quiet topic no record shows either.
void KafkaConsumer::note_statistics(std::string_view json) {
  if (!trouble_ || trouble_->type != ErrorType::network) return;
  // It does not escape the names in it, and nothing may be thrown through its callback.
  if (!is_utf8(json) || codec::find_json_flaw(json)) return;
  const std::optional<Value> group = Value::from_json(std::string(json)).member("cgrp");
  const std::optional<Value> state = group ? group->member("state") : std::nullopt;
  if (state && state->bytes() == "up") trouble_.reset();
}

}  // namespace millrace::nodes
