#include "codec/s3_event.hpp"
#include "codec/stream.hpp"
#include "engine/items.hpp"
#include "nodes/s3/byte_size.hpp"
#include "nodes/s3/object_store.hpp"
#include "nodes/shared/queue_trigger.hpp"

namespace millrace::nodes {
namespace {

/// Enough to keep many calls to SQS in flight.
constexpr std::size_t records_at_once = 1000;
constexpr std::size_t bytes_at_once = std::size_t{4} << 20U;

/// One notification, while its objects are read in turn.
class ObjectSource final : public QueueSource {
 public:
  using QueueSource::QueueSource;

  void turn_to(const codec::CreatedObject& object) { object_ = object; }

  void write_meta(JsonWriter& meta) const override {
    QueueSource::write_meta(meta);
    meta.key("s3").begin_object().member("bucket", object_.bucket).member("key", object_.key);
    if (!object_.version_id.empty()) meta.member("versionId", object_.version_id);
    meta.member("etag", object_.etag).member("eventName", object_.event_name).member("eventTime", object_.event_time);
    meta.end_object();
  }

 private:
  codec::CreatedObject object_;
};

class S3EventsTrigger final : public QueueTrigger {
 public:
  struct Settings : PollSettings {
    void describe(Fields& fields) {
      PollSettings::describe(fields);
      fields.add("bucket", buckets, "The bucket that events may name, or a list of them.").defaults_to("any");
      fields.add("max_object_size", max_object_size, "A larger object fails. It counts inflated bytes.")
          .kind(FieldKind::text)
          .defaults_to("10GiB");
      fields.add("eventbridge_keys", eventbridge_keys, "Whether keys that come through EventBridge are form-encoded.")
          .one_of({"plain", "encoded"});
      fields.add("s3_connection", s3_connection, "How to reach S3.")
          .kind(FieldKind::connection)
          .defaults_to("the queue's");
    }

    void check(Check& check) const {
      PollSettings::check(check);
      use_buckets({{"s3:GetObject", "s3:GetObjectVersion"}, buckets, "", s3_connection}, check);
    }

    delivery::ConsumerOptions consumer_options(const Pipeline& pipeline) const {
      delivery::ConsumerOptions options = PollSettings::consumer_options(pipeline);
      // A notification's size says nothing of the memory that its object takes.
      options.concurrency = concurrency.value_or(16);
      return options;
    }

    std::vector<std::string> buckets;
    ByteSize max_object_size{std::uint64_t{10} << 30U};
    codec::EventBridgeKeys eventbridge_keys = codec::EventBridgeKeys::plain;
    std::string s3_connection;
  };

  S3EventsTrigger(const Settings& settings, Pipeline& pipeline)
      : QueueTrigger(settings, settings.consumer_options(pipeline), pipeline),
        settings_(settings),
        store_(std::make_shared<ObjectStore>(pipeline, settings.s3_connection)) {}

 private:
  Task<> handle(Deliveries deliveries) override {
    const std::shared_ptr<ObjectStore> outlives_its_readers = store_;
    delivery::Delivery& delivery = *deliveries.front();
    ObjectSource source(*this, delivery.message, pipeline().loop().wall_time());
    Result<Ending> ending = co_await attempt(read_objects(source, delivery.message));
    if (!ending.ok()) source.step_failed = reading_from_s3;
    conclude(delivery, source, ending.ok() ? ending.value() : Ending::failed(ending.error()));
  }

  /// A notification that announces nothing counts as dropped.
  Task<Ending> read_objects(ObjectSource& source, const sqs::ReceivedMessage& message) {
    Ending ending = Ending::dropped();
    std::size_t index = 0;
    for (const codec::CreatedObject& object :
         codec::created_objects(Value::string(message.body), settings_.eventbridge_keys)) {
      require_listed_bucket(settings_.buckets, object.bucket);
      source.turn_to(object);
      const aws::ObjectAddress address{object.bucket, object.key, object.version_id, object.region};
      ObjectReader reader = co_await store_->open(holding().placement, address, size_limit());
      source.steps_passed |= reading_from_s3;
      const Items items{.place = fmt::format("/{}", index++)};
      Task<Ending> running = is_read_whole() ? run_whole(reader, source, items, message.attributes)
                                             : run_as_it_comes(reader, source, items, message.attributes);
      ending = co_await running;
      if (ending.failure) co_return ending;
    }
    // Only now, so that `sqs_delete` in an early record cannot acknowledge an object that fails later.
    co_await pipeline().delete_received(source);
    co_return ending;
  }

  Task<Ending> run_whole(ObjectReader& reader, Source& source, Items items, const sqs::MessageAttributes& attributes) {
    const Value text = co_await reader.read_all();
    Message record;
    record.set_body(decode_as_one(text, settings_.format), text);
    record.attributes = attributes;
    items.count = 1;
    items.make = [&](std::size_t /*index*/) { return std::move(record); };
    co_return co_await run_items(pipeline().loop(), pipeline().steps(), source, items);
  }

  Task<Ending> run_as_it_comes(ObjectReader& reader, Source& source, Items items,
                               const sqs::MessageAttributes& attributes) {
    codec::StreamDecoder decoder(settings_.format);
    std::vector<Value> records;
    items.make = [&](std::size_t index) {
      Message record;
      record.set_body(std::move(records[index]));
      record.attributes = attributes;
      return record;
    };
    for (bool more = true; more; records.clear()) {
      for (std::size_t bytes = 0; more && records.size() < records_at_once && bytes < bytes_at_once;) {
        const std::string_view piece = co_await reader.next();
        more = !piece.empty();
        bytes += piece.size();
        std::ranges::move(more ? decoder.feed(piece) : decoder.finish(), std::back_inserter(records));
      }
      items.first_number += std::exchange(items.count, records.size());
      const Ending ending = co_await run_items(pipeline().loop(), pipeline().steps(), source, items);
      if (ending.failure) co_return ending;
    }
    co_return Ending::next();
  }

  bool is_read_whole() const { return codec::is_single_record(settings_.format.encoding); }

  SizeLimit size_limit() const {
    if (is_read_whole() && settings_.max_object_size.bytes > codec::StreamDecoder::max_held_bytes) {
      return {codec::StreamDecoder::max_held_bytes,
              "This encoding is read whole. Split the object, or write json_lines or csv, which are streamed."};
    }
    return {settings_.max_object_size.bytes, "Raise `max_object_size`, or split the object."};
  }

  Settings settings_;
  std::shared_ptr<ObjectStore> store_;
};

}  // namespace

TriggerType s3_events_trigger() {
  return trigger_type<S3EventsTrigger>({
      .name = "s3_events",
      .category = "SQS",
      .summary = "Polls a queue of S3's notifications, and runs the records of each new object. Gzip is inflated, and "
                 "lines and "
                 "rows are streamed. `concurrency: auto` is 16 objects.",
      .example = "s3_events: {queue: uploads, encoding: json_lines}",
  });
}

}  // namespace millrace::nodes
