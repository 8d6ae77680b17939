#pragma once

#include <exception>
#include <expected>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace millrace {

/// What went wrong, in a category that a person understands. Pipelines see its name as `error.type`.
enum class ErrorType {
  auth,
  access_denied,
  queue_not_found,
  queue_conflict,
  not_found,
  invalid_request,
  invalid_message,
  message_too_large,
  invalid_receipt_handle,
  encryption,
  throttled,
  unavailable,
  network,
  tls,
  timeout,
  corrupt_reply,
  http,
  decode,
  script,
  script_timeout,
  worker,
  failed,
  limit,
  configuration,
  storage,
  cancelled,
  internal,
};

/// `Queue Not Found`
std::string_view name_of(ErrorType type);

/// Every failure, thrown or held. No text in it may quote a body, an attribute or a secret.
struct Error : std::exception {
  /// With no `fix`, the solution is the type's usual one.
  Error(ErrorType category, std::string text, std::string fix = {}, std::string code = {});

  const char* what() const noexcept override { return message.c_str(); }
  /// One line: the type, the message and the solution.
  std::string describe() const;
  /// True when the other side is down or overloaded, so the same work may succeed later.
  bool is_outage() const;
  /// The same, with its `http_status`.
  Error answered(std::optional<int> status) && {
    http_status = status;
    return std::move(*this);
  }

  ErrorType type;
  std::string message;
  std::string solution;
  /// As AWS sent it, or `ServiceUnavailable` if any service says that it is down. Empty for our own failures.
  std::string aws_code;
  /// What the service of an `http` step answered.
  std::optional<int> http_status;
};

/// Any exception as an Error.
Error to_error(const std::exception_ptr& exception);

/// A value or the reason that there is none, for where failures are data, as in a batch.
template <class T>
class Result : std::expected<T, Error> {
  using Expected = std::expected<T, Error>;

 public:
  using Expected::error;
  using Expected::Expected;
  Result(Error failure) : Expected(std::unexpect, std::move(failure)) {}

  bool ok() const { return this->has_value(); }
  /// Throws the error itself, if there is one, and not a `bad_expected_access`.
  decltype(auto) value(this auto&& self) {
    if (!self.ok()) throw Error(self.error());
    return *self;
  }
};

}  // namespace millrace
