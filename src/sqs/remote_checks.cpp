#include "sqs/remote_checks.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "aws/service_error.hpp"
#include "base/digest.hpp"
#include "base/log.hpp"
#include "base/md5_batch.hpp"
#include "base/text.hpp"
#include "sqs/validation.hpp"

namespace millrace::sqs {
namespace {

// Some emulators leave digests out.
bool body_matches(std::string_view digest, const Md5& of_body) {
  return digest.empty() || digest == to_hex(bytes_of(of_body));
}

bool attributes_match(std::string_view digest, const MessageAttributes& attributes) {
  // Others give the digest of nothing, or of attributes that were not asked for.
  return digest.empty() || attributes.empty() || digest == md5_of_attributes(attributes);
}

std::string_view last_segment(std::string_view queue) {
  return queue.substr(queue.rfind('/') + 1);
}

}  // namespace

void check_send_digests(std::span<const OutgoingMessage> batch, std::vector<SendOutcome>& outcomes) {
  const std::vector<Md5> digests = md5_of_bodies(batch);
  for (std::size_t index = 0; index < batch.size(); ++index) {
    const SendReceipt& receipt = outcomes[index].receipt;
    if (outcomes[index].failure || (body_matches(receipt.md5_of_body, digests[index]) &&
                                    attributes_match(receipt.md5_of_attributes, batch[index].attributes))) {
      continue;
    }
    outcomes[index].failure = {
        false, Error(ErrorType::corrupt_reply, "the MD5 digest in the reply is not that of the message sent")};
  }
}

std::size_t drop_corrupt(std::vector<ReceivedMessage>& messages, std::string_view queue_url) {
  std::vector<std::string> broken_groups;
  const std::vector<Md5> digests = md5_of_bodies(messages);
  auto digest = digests.begin();
  std::erase_if(messages, [&](const ReceivedMessage& message) {
    if (body_matches(message.md5_of_body, *digest++) &&
        attributes_match(message.md5_of_attributes, message.attributes)) {
      return is_fifo_queue(queue_url) &&
             std::count(broken_groups.begin(), broken_groups.end(), message.system.group_id) != 0;
    }
    log::warn("message {} from {} does not match its MD5 digest, and is left on the queue", message.message_id,
              last_segment(queue_url));
    broken_groups.push_back(message.system.group_id);
    return true;
  });
  return broken_groups.size();
}

void hide_refused_value(Error& error) {
  std::string& text = error.message;
  const std::size_t end = text.rfind(" for parameter ");
  if (text.starts_with("Value ") && end != std::string::npos) text.replace(0, end, "The value");
  if (text.starts_with("The input receipt handle")) text = "The receipt handle is not valid.";
  aws::make_discreet(error, {});
}

void hide_messages(Error& error, std::span<const OutgoingMessage> messages, std::string_view queue_url) {
  // These are in our own words.
  if (error.type == ErrorType::auth || error.type == ErrorType::queue_not_found || error.type == ErrorType::network ||
      error.type == ErrorType::tls || error.type == ErrorType::timeout || error.type == ErrorType::configuration) {
    return;
  }
  std::vector<std::string> encoded;
  std::vector<std::string_view> secrets;
  for (const OutgoingMessage& message : messages) {
    const std::optional<Error> own = check_message(message, {.fifo = is_fifo_queue(queue_url)});
    if (own && own->aws_code == error.aws_code) {
      error = *own;
      return;
    }
    secrets.emplace_back(message.body);
    if (message.group_id) secrets.emplace_back(*message.group_id);
    if (message.dedup_id) secrets.emplace_back(*message.dedup_id);
    for (const auto& [name, attribute] : message.attributes) {
      secrets.insert(secrets.end(), {name, attribute.value});
      if (attribute.is_binary()) encoded.push_back(to_base64(attribute.value));
    }
  }
  secrets.insert(secrets.end(), encoded.begin(), encoded.end());
  aws::make_discreet(error, secrets);
}

void explain_failure(Error& error, std::string_view action, std::string_view queue, std::string_view host) {
  if (error.type == ErrorType::queue_not_found) {
    error.message = fmt::format("the queue {} does not exist at {}", last_segment(queue), host);
    if (action == "GetQueueUrl") {
      // SQS can answer so to a caller that may not look the name up.
      error.solution =
          "Check its name, the region, the account and sqs:GetQueueUrl, or create it with `millrace apply`.";
    }
  } else if (error.type == ErrorType::access_denied) {
    // One permission covers an action and its batch form.
    const std::string_view permission = action.substr(0, action.rfind("Batch"));
    error.message = fmt::format("sqs:{} is not allowed{}{}: {}", permission, queue.empty() ? "" : " on the queue ",
                                last_segment(queue), error.message);
    error.solution = fmt::format("Grant sqs:{}; `millrace iam-policy` prints all that a file needs.", permission);
  }
}

}  // namespace millrace::sqs
