#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "sqs/limits.hpp"
#include "sqs/message.hpp"

namespace millrace::sqs {

enum class Wording {
  /// Says where the fault is and how to mend it, and quotes no body, attribute or id: fit for a log.
  discreet,
  /// AWS's own texts, some of which quote what was sent.
  aws,
  /// The same, as they read for an entry of a batch.
  aws_batch,
};

/// What the queue asks of a message.
struct SendRules {
  bool fifo = false;
  /// Leave it true where the queue's setting is unknown: SQS then decides.
  bool content_dedup = true;
  std::size_t max_bytes = max_message_bytes;
  Wording wording = Wording::discreet;
};

/// The first reason for which SQS would refuse the message, with AWS's code.
std::optional<Error> check_message(const OutgoingMessage& message, const SendRules& rules);
/// The part of `check_message` that fails a whole batch: a FIFO message with no group id, or no dedup id.
std::optional<Error> check_fifo_ids_present(const OutgoingMessage& message, const SendRules& rules);

/// The byte offset of the first character that SQS forbids, or of the first byte that is not UTF-8.
std::optional<std::size_t> find_forbidden_character(std::string_view text);

/// A group, dedup or receive attempt id. `parameter` is AWS's name for it.
std::optional<Error> check_id(std::string_view id, std::string_view parameter, Wording wording);

/// 1 to 80 letters, digits, hyphens and underscores: a standard queue's name, a batch entry's id, a permission's label.
bool is_plain_name(std::string_view name);
/// Also that the name ends in `.fifo` if, and only if, the queue is FIFO.
std::optional<Error> check_queue_name(std::string_view name, bool fifo);
/// Takes a URL, an ARN or a name.
inline bool is_fifo_queue(std::string_view queue) {
  return queue.ends_with(".fifo");
}

/// InvalidParameterValue: `Value VALUE for parameter PARAMETER is invalid. Reason: REASON`
Error invalid_parameter(std::string_view value, std::string_view parameter, std::string_view reason);
/// MissingParameter: `The request must contain the parameter PARAMETER.`
Error missing_parameter(std::string_view parameter);

}  // namespace millrace::sqs
