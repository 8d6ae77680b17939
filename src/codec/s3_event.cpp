#include "codec/s3_event.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "codec/json_fields.hpp"
#include "codec/sns.hpp"
#include "net/url.hpp"

namespace millrace::codec {
namespace {

[[noreturn]] void refuse_event(std::string problem) {
  throw Error(ErrorType::decode, std::move(problem),
              "Send only S3's notifications to this queue, unchanged: directly, through SNS or through EventBridge.");
}

std::string form_decoded(std::string_view key) {
  std::optional<std::string> decoded = net::form_decode(key);
  if (!decoded || !is_utf8(*decoded)) refuse_event("the object's key in the S3 event is not form-encoded UTF-8");
  return std::move(*decoded);
}

void add_object(std::vector<CreatedObject>& objects, CreatedObject object, const Value& size) {
  if (object.bucket.empty() || object.key.empty()) refuse_event("the S3 event names no bucket or no key");
  const bool is_folder_marker = object.key.ends_with('/') && size.bytes() == "0";
  if (!is_folder_marker) objects.push_back(std::move(object));
}

void add_from_record(std::vector<CreatedObject>& objects, const JsonFields& record) {
  if (!record.text("eventSource").ends_with(":s3")) refuse_event("a record of the event is not from S3");
  if (!record.text("eventVersion").starts_with("2.")) refuse_event("the S3 event's version is not 2.x");
  // Stores that imitate S3 put `s3:` before the name.
  if (!record.text("eventName").contains("ObjectCreated:")) return;
  const JsonFields s3 = record.object("s3");
  const JsonFields object = s3.object("object");
  add_object(objects,
             {.bucket = s3.object("bucket").text("name"),
              .key = form_decoded(object.text("key")),
              .region = record.text("awsRegion"),
              .event_name = record.text("eventName"),
              .event_time = record.text("eventTime"),
              .etag = object.text("eTag"),
              .version_id = object.text("versionId")},
             object.value("size"));
}

void add_from_eventbridge(std::vector<CreatedObject>& objects, const JsonFields& event, EventBridgeKeys keys) {
  if (event.text("detail-type") == "AWS API Call via CloudTrail")
    refuse_event("the event is CloudTrail's, not S3's own");
  if (event.text("detail-type") != "Object Created") return;
  const JsonFields detail = event.object("detail");
  const JsonFields object = detail.object("object");
  add_object(objects,
             {.bucket = detail.object("bucket").text("name"),
              .key = keys == EventBridgeKeys::encoded ? form_decoded(object.text("key")) : object.text("key"),
              .region = event.text("region"),
              .event_name = event.text("detail-type"),
              .event_time = event.text("time"),
              .etag = object.text("etag"),
              .version_id = object.text("version-id")},
             object.value("size"));
}

}  // namespace

std::vector<CreatedObject> created_objects(const Value& body, EventBridgeKeys keys) {
  JsonFields event = JsonFields::parse(body);
  if (!event.text("TopicArn").empty()) event = JsonFields::parse(unwrap_sns(body).message);

  std::vector<CreatedObject> objects;
  if (const Value records = event.value("Records"); records.kind() == Value::Kind::array) {
    for (const Value& record : records.elements()) add_from_record(objects, JsonFields(record));
  } else if (event.text("source") == "aws.s3") {
    add_from_eventbridge(objects, event, keys);
  } else if (event.text("Event") != "s3:TestEvent") {
    refuse_event("the body is not an S3 event");
  }
  return objects;
}

}  // namespace millrace::codec
