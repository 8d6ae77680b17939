#include "codec/payload_pointer.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/json_writer.hpp"
#include "codec/codec.hpp"
#include "codec/json_fields.hpp"
#include "sqs/limits.hpp"

namespace millrace::codec {
namespace {

constexpr const char* size_mark = "ExtendedPayloadSize";
constexpr const char* older_size_mark = "SQSLargePayloadSize";
constexpr std::string_view pointer_class = "software.amazon.payloadoffloading.PayloadS3Pointer";
constexpr std::string_view older_pointer_class = "com.amazon.sqs.javamessaging.MessageS3Pointer";

}  // namespace

std::optional<PayloadPointer> read_pointer(std::string_view body, const sqs::MessageAttributes& attributes) {
  if (!has_pointer_mark(attributes)) return std::nullopt;
  const std::vector<Value> parts =
      decode(Value::string(std::string(body)), {.encoding = Encoding::automatic}).front().elements();
  if (parts.size() == 2 && (parts[0].bytes() == pointer_class || parts[0].bytes() == older_pointer_class)) {
    const JsonFields fields(parts[1]);
    PayloadPointer pointer{fields.text("s3BucketName"), fields.text("s3Key")};
    if (!pointer.bucket.empty() && !pointer.key.empty()) return pointer;
  }
  throw Error(ErrorType::decode, "an attribute marks the body as kept in S3, but the body is not a pointer to S3",
              fmt::format("Have the sender drop the `{}` attribute when it sends the body itself.", size_mark));
}

bool has_pointer_mark(const sqs::MessageAttributes& attributes) {
  return !attributes.empty() && (attributes.contains(size_mark) || attributes.contains(older_size_mark));
}

void remove_pointer_mark(sqs::MessageAttributes& attributes) {
  attributes.erase(size_mark);
  attributes.erase(older_size_mark);
}

std::string replace_with_pointer(sqs::OutgoingMessage& message, const PayloadPointer& pointer) {
  remove_pointer_mark(message.attributes);
  if (message.attributes.size() >= sqs::max_attributes) {
    throw Error(ErrorType::invalid_message, "a body that goes through S3 needs one of the message's ten attributes",
                "Send at most nine `attributes`.");
  }
  message.attributes[size_mark] = {"Number", std::to_string(message.body.size())};
  JsonWriter json;
  json.begin_array().value(pointer_class).begin_object();
  json.member("s3BucketName", pointer.bucket).member("s3Key", pointer.key).end_object().end_array();
  return std::exchange(message.body, json.take());
}

}  // namespace millrace::codec
