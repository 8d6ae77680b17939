#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "sqs/requests.hpp"

/// What the remote client does with a reply before it trusts it, or shows it.
namespace millrace::sqs {

/// Fails, as the server's fault, each entry whose digests are not those of what was sent.
void check_send_digests(std::span<const OutgoingMessage> batch, std::vector<SendOutcome>& outcomes);

/// Removes each message whose digests are wrong and, to keep a FIFO queue's order, the rest of its group.
/// Gives the number of the first kind.
std::size_t drop_corrupt(std::vector<ReceivedMessage>& messages, std::string_view queue_url);

/// SQS quotes the value that it refuses, which may be a handle or an id. This removes it.
void hide_refused_value(Error& error);
/// Withholds the server's words if they quote any of `messages`, and says what is wrong with them if we can tell.
void hide_messages(Error& error, std::span<const OutgoingMessage> messages, std::string_view queue_url);

/// Says which permission is missing, or which queue.
void explain_failure(Error& error, std::string_view action, std::string_view queue, std::string_view host);

}  // namespace millrace::sqs
