#include "nodes/s3/large_bodies.hpp"

#include "base/digest.hpp"
#include "sqs/validation.hpp"

namespace millrace::nodes {
namespace {

constexpr std::size_t large_bodies_at_once = 16;

void describe_s3_connection(Fields& fields, std::string& connection) {
  fields.add("connection", connection, "How to reach S3.").kind(FieldKind::connection).defaults_to("the queue's");
}

}  // namespace

void BodyUploader::Settings::describe(Fields& fields) {
  fields.add("bucket", bucket, "Where they go. Let a lifecycle rule delete them.")
      .required()
      .form(Field::Form::shorthand);
  fields.add("prefix", prefix, "What each key starts with.");
  fields.add("above", above, "The size of a message, with its attributes, above which its body goes there.")
      .kind(FieldKind::text)
      .defaults_to("1MiB");
  describe_s3_connection(fields, connection);
}

void BodyUploader::Settings::check(Check& check) const {
  if (above.bytes > sqs::max_message_bytes) check.error("above", "SQS takes no more than 1MiB; lower `above`");
  if (check.has("bucket")) use_buckets({{"s3:PutObject"}, {bucket}, prefix, connection}, check);
}

bool BodyUploader::takes(const sqs::OutgoingMessage& message) const {
  // A test or a trial run has no S3, and shows the body itself.
  return pipeline_.host().io != nullptr && sqs::message_size(message.body, message.attributes) > settings_.above.bytes;
}

Task<> BodyUploader::shrink(sqs::OutgoingMessage& message, const Placement& queue, const Turns* loop) {
  if (loop == nullptr || !queue.is_fifo()) co_return co_await upload_if_large(message, queue);
  std::erase_if(lines_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Line> line = lines_[loop].lock();
  if (!line) lines_[loop] = line = std::make_shared<Line>(pipeline_.loop());

  const Semaphore::Permit turn = co_await line->turn.acquire();
  if (line->broken)
    throw Error(ErrorType::cancelled, "an earlier item's body did not reach S3, and this one must not overtake it");
  line->broken = true;
  co_await upload_if_large(message, queue);
  line->broken = false;
}

Task<> BodyUploader::upload_if_large(sqs::OutgoingMessage& message, const Placement& queue) {
  if (!takes(message)) co_return;
  // What `content_dedup` would have made of the body; each pointer is different.
  if (queue.is_fifo() && !message.dedup_id) message.dedup_id = to_hex(sha256(message.body));
  const aws::ObjectAddress address{settings_.bucket, settings_.prefix + format_uuid(pipeline_.loop().random().uuid())};
  co_await store_.put(queue, address, codec::replace_with_pointer(message, {address.bucket, address.key}));
}

void BodyFetcher::Settings::describe(Fields& fields) {
  fields.add("bucket", buckets, "The bucket that pointers may lead to, or a list of them.")
      .required()
      .form(Field::Form::shorthand);
  fields.add("max_size", max_size, "A larger body fails.").kind(FieldKind::text).defaults_to("64MiB");
  describe_s3_connection(fields, connection);
}

void BodyFetcher::Settings::check(Check& check) const {
  use_buckets({{"s3:GetObject"}, buckets, "", connection}, check);
}

BodyFetcher::BodyFetcher(Settings settings, Pipeline& pipeline)
    : settings_(std::move(settings)),
      store_(pipeline, settings_.connection),
      places_(pipeline.loop(), large_bodies_at_once) {}

Task<BodyFetcher::Fetched> BodyFetcher::fetch(const Placement& queue, codec::PayloadPointer pointer) {
  require_listed_bucket(settings_.buckets, pointer.bucket);
  Semaphore::Permit place = co_await places_.acquire();
  const aws::ObjectAddress address{std::move(pointer.bucket), std::move(pointer.key)};
  ObjectReader reader =
      co_await store_.open(queue, address, {settings_.max_size.bytes, "Raise `max_size` under `large_bodies`."});
  Value body = co_await reader.read_all();
  co_return Fetched{std::move(body), std::move(place)};
}

}  // namespace millrace::nodes
