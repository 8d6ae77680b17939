#include "nodes/shared/envelopes.hpp"

#include "codec/sns.hpp"

namespace millrace::nodes {
namespace {

Contents contents_of(codec::SnsNotification notification, const sqs::MessageAttributes& outer) {
  JsonWriter sns;
  sns.begin_object().member("messageId", notification.message_id).member("topicArn", notification.topic_arn);
  sns.member("timestamp", notification.timestamp);
  if (!notification.subject.empty()) sns.member("subject", notification.subject);
  if (!notification.sequence_number.empty()) sns.member("sequenceNumber", notification.sequence_number);
  notification.attributes.insert(outer.begin(), outer.end());
  return {std::move(notification.message), std::move(notification.attributes),
          Value::from_json(sns.end_object().take())};
}

}  // namespace

void EnvelopeSettings::describe(Fields& fields) {
  fields.add("unwrap", unwrap, "Takes the body and the attributes out of SNS's envelope. Not for raw message delivery.")
      .one_of({"sns"});
  fields.add("large_bodies", large_bodies,
             "Fetches a body that `sqs_send` or one of Amazon's extended clients has put in S3.");
}

EnvelopeOpener::EnvelopeOpener(const EnvelopeSettings& settings, Pipeline& pipeline)
    : unwraps_sns_(settings.unwrap.has_value()) {
  if (settings.large_bodies) fetcher_.emplace(*settings.large_bodies, pipeline);
}

bool EnvelopeOpener::is_needed(const sqs::ReceivedMessage& message) const {
  return unwraps_sns_ || codec::has_pointer_mark(message.attributes);
}

Task<Contents> EnvelopeOpener::open(const sqs::ReceivedMessage& message, const Placement& queue,
                                    const codec::Format& format) {
  const Value body = Value::string(message.body);
  Contents contents =
      unwraps_sns_ ? contents_of(codec::unwrap_sns(body), message.attributes) : Contents{body, message.attributes};
  // With these two a pipeline can pass the pointer on, and never touch S3.
  if (!fetcher_ && (format.encoding == codec::Encoding::text || format.encoding == codec::Encoding::automatic))
    co_return contents;
  std::optional<codec::PayloadPointer> pointer = codec::read_pointer(contents.body.bytes(), contents.attributes);
  if (!pointer) co_return contents;
  if (!fetcher_) {
    throw Error(ErrorType::decode, "the body is kept in S3",
                "Set `large_bodies` to its bucket, or `encoding: text` to pass the pointer on.");
  }
  BodyFetcher::Fetched fetched = co_await fetcher_->fetch(queue, std::move(*pointer));
  contents.body = std::move(fetched.body);
  contents.place = std::move(fetched.place);
  contents.from_s3 = true;
  codec::remove_pointer_mark(contents.attributes);
  co_return contents;
}

}  // namespace millrace::nodes
