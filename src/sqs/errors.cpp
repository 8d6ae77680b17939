#include "sqs/errors.hpp"

#include <vector>

namespace millrace::sqs {

std::span<const ErrorCode> error_codes() {
  using enum ErrorType;
  // clang-format off
  static const std::vector<ErrorCode> codes{
    {"com.amazonaws.sqs#QueueDoesNotExist", "AWS.SimpleQueueService.NonExistentQueue", 400, queue_not_found},
    {"com.amazonaws.sqs#QueueNameExists", "QueueAlreadyExists", 400, queue_conflict,
     "Use the existing queue's settings, or another name."},
    {"com.amazonaws.sqs#QueueDeletedRecently", "AWS.SimpleQueueService.QueueDeletedRecently", 400, queue_conflict,
     "Wait 60 seconds after deleting a queue before creating it again."},
    {"com.amazonaws.sqs#PurgeQueueInProgress", "AWS.SimpleQueueService.PurgeQueueInProgress", 403, queue_conflict,
     "Wait 60 seconds between two purges of a queue."},
    {"com.amazonaws.sqs#MessageNotInflight", "AWS.SimpleQueueService.MessageNotInflight", 400, invalid_receipt_handle},
    {"com.amazonaws.sqs#ReceiptHandleIsInvalid", "ReceiptHandleIsInvalid", 404, invalid_receipt_handle},
    {"com.amazonaws.sqs#InvalidIdFormat", "InvalidIdFormat", 400, invalid_receipt_handle},
    {"com.amazonaws.sqs#UnsupportedOperation", "AWS.SimpleQueueService.UnsupportedOperation", 400, invalid_request,
     "Check that this kind of queue supports the operation."},
    {"com.amazonaws.sqs#EmptyBatchRequest", "AWS.SimpleQueueService.EmptyBatchRequest", 400, invalid_request,
     "Put at least one entry in the batch."},
    {"com.amazonaws.sqs#TooManyEntriesInBatchRequest", "AWS.SimpleQueueService.TooManyEntriesInBatchRequest", 400,
     invalid_request, "Put at most ten entries in a batch."},
    {"com.amazonaws.sqs#BatchEntryIdsNotDistinct", "AWS.SimpleQueueService.BatchEntryIdsNotDistinct", 400,
     invalid_request, "Give each entry of the batch its own id."},
    {"com.amazonaws.sqs#InvalidBatchEntryId", "AWS.SimpleQueueService.InvalidBatchEntryId", 400, invalid_request,
     "Use entry ids of up to 80 letters, digits, hyphens and underscores."},
    {"com.amazonaws.sqs#BatchRequestTooLong", "AWS.SimpleQueueService.BatchRequestTooLong", 400, message_too_large},
    {"com.amazonaws.sqs#InvalidAttributeName", "InvalidAttributeName", 400, invalid_request,
     "Check the attribute's name, and that this kind of queue has it."},
    {"com.amazonaws.sqs#InvalidAttributeValue", "InvalidAttributeValue", 400, invalid_request,
     "Give the attribute a value within its range."},
    {"com.amazonaws.sqs#InvalidMessageContents", "InvalidMessageContents", 400, invalid_message},
    {"com.amazonaws.sqs#ResourceNotFoundException", "ResourceNotFoundException", 404, not_found,
     "Check the move task's handle, and the ARNs of its queues."},
    {"com.amazonaws.sqs#InvalidAddress", "InvalidAddress", 404, queue_not_found,
     "Check the queue's URL: it ends in /ACCOUNT/NAME."},
    {"com.amazonaws.sqs#RequestThrottled", "RequestThrottled", 403, throttled,
     "Lower the rate; on a FIFO queue, set `high_throughput` and use more groups."},
    {"com.amazonaws.sqs#OverLimit", "OverLimit", 403, throttled,
     "Too many messages are in flight: delete them sooner, or shorten the visibility timeout."},
    {"com.amazonaws.sqs#InvalidSecurity", "InvalidSecurity", 403, auth, "Use an https endpoint and signed requests."},
    {"com.amazonaws.sqs#KmsAccessDenied", "KMS.AccessDeniedException", 400, encryption,
     "Grant kms:Decrypt and kms:GenerateDataKey on the queue's key."},
    {"com.amazonaws.sqs#KmsDisabled", "KMS.DisabledException", 400, encryption, "Enable the queue's KMS key."},
    {"com.amazonaws.sqs#KmsInvalidKeyUsage", "KMS.InvalidKeyUsageException", 400, encryption,
     "Give the queue a symmetric encryption key."},
    {"com.amazonaws.sqs#KmsInvalidState", "KMS.InvalidStateException", 400, encryption,
     "Check that the queue's KMS key is not pending deletion or import."},
    {"com.amazonaws.sqs#KmsNotFound", "KMS.NotFoundException", 400, encryption,
     "Set the queue's `kms_key` to a key that exists in its region."},
    {"com.amazonaws.sqs#KmsThrottled", "KMS.ThrottlingException", 400, throttled,
     "Lengthen the queue's data key reuse period, or raise the KMS quota."},
    {"com.amazonaws.sqs#KmsOptInRequired", "KMS.OptInRequired", 403, encryption, "Enable KMS for the account."},
    {"com.amazon.coral.service#InvalidParameterValueException", "InvalidParameterValue", 400, invalid_request},
    {"com.amazon.coral.service#MissingRequiredParameterException", "MissingParameter", 400, invalid_request,
     "Give the value that the message names."},
    {"com.amazon.coral.service#SerializationException", "MalformedInput", 400, invalid_request,
     "Check the types of the request's members."},
    {"com.amazon.coral.service#UnknownOperationException", "InvalidAction", 400, invalid_request,
     "Check that the endpoint is an SQS endpoint."},
    {"com.amazon.coral.service#InvalidSignatureException", "SignatureDoesNotMatch", 403, auth,
     "Check the secret access key, the region and this machine's clock."},
    {"com.amazon.coral.service#UnrecognizedClientException", "InvalidClientTokenId", 403, auth,
     "Check the access key id and session token, and that the region is enabled for the account."},
    {"com.amazon.coral.service#IncompleteSignatureException", "IncompleteSignature", 400, auth,
     "Check that nothing between here and the endpoint changes the request's headers."},
    {"com.amazon.coral.service#MissingAuthenticationTokenException", "MissingAuthenticationToken", 403, auth,
     "Check that nothing between here and the endpoint removes the Authorization header."},
    {"com.amazon.coral.service#AccessDeniedException", "AccessDenied", 403, access_denied},
    {"com.amazon.coral.service#ExpiredTokenException", "ExpiredToken", 403, auth,
     "Renew the session token, or use a role or profile that Millrace can renew."},
    {"com.amazon.coral.availability#ThrottlingException", "Throttling", 400, throttled},
    {"com.amazon.coral.service#RequestThrottledException", "RequestThrottledException", 400, throttled},
    {"com.amazon.coral.service#TooManyRequestsException", "TooManyRequestsException", 429, throttled},
    {"com.amazon.coral.service#PriorRequestNotComplete", "PriorRequestNotComplete", 400, unavailable},
    {"com.amazon.coral.service#RequestTimeoutException", "RequestTimeout", 408, unavailable},
    {"com.amazon.coral.service#InternalFailure", "InternalFailure", 500, unavailable},
    {"com.amazon.coral.service#InternalError", "InternalError", 500, unavailable},
    {"com.amazon.coral.service#ServiceUnavailable", "ServiceUnavailable", 503, unavailable},
  };
  // clang-format on
  return codes;
}

const ErrorCode* find_error_code(std::string_view code) {
  const auto without_namespace = [](std::string_view type) { return type.substr(type.find('#') + 1); };
  for (const ErrorCode& known : error_codes()) {
    if (code == known.query_code || without_namespace(code) == without_namespace(known.json_type)) return &known;
  }
  return nullptr;
}

Error make_error(std::string_view code, std::string message) {
  const ErrorCode* known = find_error_code(code);
  if (known == nullptr) return {ErrorType::invalid_request, std::move(message), {}, std::string(code)};
  return {known->type, std::move(message), std::string(known->solution), std::string(known->query_code)};
}

}  // namespace millrace::sqs
