#include "sqs/errors.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/text.hpp"
#include "sqs/remote_checks.hpp"
#include "sqs/wire/client.hpp"

namespace millrace::sqs {
namespace {

/// As a reply with no `x-amzn-query-error` header would give it. The status says nothing of the type.
Error read_fault(std::string_view type) {
  return wire::read_error(418, "", fmt::format(R"({{"__type":"any.namespace#{}","message":"text"}})", type));
}

TEST(ErrorCodes, EveryCodeOfAwsHasATypeAndASolution) {
  const StringMap codes_by_type{
      {"Queue Not Found", "QueueDoesNotExist InvalidAddress"},
      {"Queue Conflict", "QueueNameExists QueueDeletedRecently PurgeQueueInProgress"},
      {"Not Found", "ResourceNotFoundException"},
      {"Invalid Receipt Handle", "ReceiptHandleIsInvalid MessageNotInflight InvalidIdFormat"},
      {"Invalid Message", "InvalidMessageContents"},
      {"Message Too Large", "BatchRequestTooLong"},
      {"Invalid Request",
       "UnsupportedOperation EmptyBatchRequest TooManyEntriesInBatchRequest BatchEntryIdsNotDistinct "
       "InvalidBatchEntryId InvalidAttributeName InvalidAttributeValue InvalidParameterValueException "
       "MissingRequiredParameterException SerializationException UnknownOperationException"},
      {"Auth Error", "InvalidSecurity InvalidSignatureException UnrecognizedClientException ExpiredTokenException"},
      {"Access Denied", "AccessDeniedException"},
      {"Encryption Error",
       "KmsAccessDenied KmsDisabled KmsInvalidKeyUsage KmsInvalidState KmsNotFound KmsOptInRequired"},
      {"Throttled",
       "RequestThrottled RequestThrottledException OverLimit KmsThrottled Throttling ThrottlingException "
       "TooManyRequestsException"},
      {"Service Unavailable",
       "InternalFailure InternalError ServiceUnavailable RequestTimeout RequestTimeoutException "
       "PriorRequestNotComplete"},
  };
  for (const auto& [type, codes] : codes_by_type) {
    for (const std::string_view code : split(codes, ' ')) {
      ASSERT_NE(find_error_code(code), nullptr) << code;
      const Error error = read_fault(code);
      EXPECT_EQ(name_of(error.type), type) << code;
      EXPECT_TRUE(error.solution.ends_with('.')) << code;
    }
  }
}

TEST(ErrorCodes, BothSpellingsOfACodeGiveOneError) {
  for (const ErrorCode& code : error_codes()) {
    EXPECT_EQ(find_error_code(code.json_type), &code) << code.json_type;
    EXPECT_EQ(wire::read_error(418, fmt::format("{};Sender", code.query_code), "").aws_code, code.query_code);
  }
}

TEST(ErrorCodes, ACodeInXmlCounts) {
  const std::string xml = "<ErrorResponse><Error><Code>SignatureDoesNotMatch</Code></Error></ErrorResponse>";
  EXPECT_EQ(wire::read_error(403, "", xml).type, ErrorType::auth);
}

TEST(ErrorCodes, AnAccessErrorNamesTheMissingPermission) {
  Error error = read_fault("AccessDeniedException");
  explain_failure(error, "DeleteMessageBatch", "https://host/123456789012/orders", "host");
  EXPECT_EQ(error.message, "sqs:DeleteMessage is not allowed on the queue orders: text");
  EXPECT_TRUE(error.solution.starts_with("Grant sqs:DeleteMessage;"));
  EXPECT_NE(read_fault("KmsAccessDenied").solution.find("kms:Decrypt"), std::string::npos);
}

}  // namespace
}  // namespace millrace::sqs
