#pragma once

#include "base/value.hpp"
#include "sqs/message.hpp"

namespace millrace::engine {

/// As scripts see them: an object of strings and numbers, with binary values in base64.
Value attributes_as_value(const sqs::MessageAttributes& attributes);

/// The way back. A value that is as it was in `before` keeps its data type and bytes; `{type, value}` names a type;
/// null leaves the attribute out.
sqs::MessageAttributes attributes_from_value(const Value& object, const sqs::MessageAttributes& before);

}  // namespace millrace::engine
