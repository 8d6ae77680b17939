#pragma once

#include <string>
#include <vector>

#include "base/value.hpp"

namespace millrace::codec {

struct CreatedObject {
  std::string bucket;
  /// As S3 stores it, with no encoding left.
  std::string key;
  std::string region;
  std::string event_name;
  std::string event_time;
  std::string etag;
  /// Empty unless the bucket keeps versions.
  std::string version_id;
};

/// S3's own notifications always form-encode a key. AWS does not say whether EventBridge's do.
enum class EventBridgeKeys { plain, encoded };

/// The objects that a message from S3 announces, whether it came directly, through SNS or through EventBridge. A
/// test event, a deletion or a folder marker announces none. Any other body is a decode Error.
std::vector<CreatedObject> created_objects(const Value& body, EventBridgeKeys keys = EventBridgeKeys::plain);

}  // namespace millrace::codec
