#pragma once

#include "sqs/wire/fields.hpp"

/// AWS's JSON 1.0 protocol.
namespace millrace::sqs::wire {

inline constexpr std::string_view json_content_type = "application/x-amz-json-1.0";
/// `X-Amz-Target` is this, then the action.
inline constexpr std::string_view target_prefix = "AmazonSQS.";

/// Ignores unknown members and nulls, and reads no text as `{}`. Throws `malformed`, and never quotes `json`, whose
/// capacity it may raise.
void read_json(std::string& json, const Description& description);

std::string write_json(const Description& description);

/// `json` is valid. Its numbers and strings keep their spelling.
std::string without_white_space(std::string_view json);

}  // namespace millrace::sqs::wire
