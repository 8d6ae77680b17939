#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/signal.hpp"
#include "base/task.hpp"

struct rd_kafka_s;
struct rd_kafka_queue_s;
struct rd_kafka_topic_partition_list_s;  // NOLINT(readability-identifier-naming): librdkafka's name

namespace millrace::nodes {

/// librdkafka's own names and values.
using KafkaProperties = std::vector<std::pair<std::string, std::string>>;

/// Throws a `configuration` Error unless librdkafka knows the property and takes the value.
void check_kafka_property(const std::string& name, const std::string& value);

struct KafkaRecord {
  std::int64_t offset = 0;
  std::optional<WallTime> timestamp;
  std::optional<std::string> key;
  std::string value;
  std::vector<std::pair<std::string, std::string>> headers;
};

class KafkaConsumer;

/// A partition that the group has given to this consumer. Each is fetched into a queue of its own, so one that is
/// stuck holds up no other.
class KafkaPartition {
 public:
  KafkaPartition(KafkaConsumer& consumer, std::string topic_name, int partition_number);

  /// What has been fetched, up to `most` records; it does not wait.
  std::vector<KafkaRecord> take(std::size_t most);
  /// Lets the next commit pass this record and all before it.
  void mark_done(std::int64_t offset);

  const std::string topic;
  const int number;

 private:
  KafkaConsumer& consumer_;
  std::shared_ptr<rd_kafka_queue_s> queue_;
};

/// A member of a consumer group, on the loop's thread.
class KafkaConsumer {
 public:
  /// Runs for as long as the partition is this consumer's, and is cancelled when it is taken away.
  using Reader = std::function<Task<>(KafkaPartition&)>;

  KafkaConsumer(Loop& loop, std::string label, const KafkaProperties& properties, Reader reader);
  ~KafkaConsumer();

  void subscribe(const std::vector<std::string>& topics);
  /// Notified when there may be something to take, and every second.
  Signal& activity() { return activity_; }
  /// Waits for the readers to end, as long as there is time; then commits and leaves the group.
  Task<> close(Time deadline);
  const std::optional<Error>& trouble() const { return trouble_; }
  bool has_joined() const { return has_joined_; }

 private:
  friend class KafkaPartition;
  struct Reading;
  struct Waker;

  std::shared_ptr<rd_kafka_queue_s> watched(rd_kafka_queue_s* queue);
  void serve();
  void rebalance(bool assigned, rd_kafka_topic_partition_list_s* partitions);
  void note_failure(int code, std::string_view reason);
  void note_statistics(std::string_view json);

  Loop& loop_;
  std::string label_;
  Reader reader_;
  std::optional<Error> trouble_;
  bool has_joined_ = false;
  bool closing_ = false;
  Signal activity_;
  Timer tick_;
  std::shared_ptr<Waker> waker_;
  std::shared_ptr<rd_kafka_s> client_;
  std::shared_ptr<rd_kafka_queue_s> events_;
  std::vector<std::unique_ptr<Reading>> readings_;
};

}  // namespace millrace::nodes
