#pragma once

#include <string>

#include "base/value.hpp"
#include "sqs/message.hpp"

namespace millrace::codec {

struct SnsNotification {
  /// A string, as it was published.
  Value message;
  sqs::MessageAttributes attributes;
  std::string message_id;
  std::string topic_arn;
  std::string timestamp;
  // Each of these is empty where it does not apply.
  std::string subject;
  std::string sequence_number;
};

/// Opens the envelope that SNS puts around a message, or throws a decode Error. The signature is not checked: the
/// queue's policy decides who may send.
SnsNotification unwrap_sns(const Value& body);

}  // namespace millrace::codec
