#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "aws/credentials.hpp"
#include "net/http.hpp"

namespace millrace::aws {

/// What a signature is good for.
struct Scope {
  std::string_view region;
  std::string_view service;
};

/// Why a request's signature was not accepted.
struct SignatureFault {
  /// As AWS spells it: `MissingAuthenticationToken`, `IncompleteSignature`, `InvalidClientTokenId` or
  /// `SignatureDoesNotMatch`, which covers a signature that is too old or too new.
  std::string_view code;
  /// It quotes nothing secret.
  std::string message;
};

/// The secret of an access key id; nothing if the id is unknown.
using SecretLookup = std::function<std::optional<std::string>(std::string_view access_key_id)>;

/// Signature Version 4. It keeps the last signing key that it derived.
class Signer {
 public:
  /// Signs every header of `request`, which has a Host, and adds X-Amz-Date, Authorization and what else is needed.
  /// A request that was signed before may be signed again.
  void sign(net::HttpRequest& request, const Credentials& credentials, Scope scope, WallTime now);
  /// Puts the signature in the target's query instead.
  void presign(net::HttpRequest& request, const Credentials& credentials, Scope scope, WallTime now, Seconds lifetime);

  /// Checks a signature of either kind, made for `service` in any region. Nothing if it is good.
  std::optional<SignatureFault> verify(const net::HttpRequest& request, std::string_view service,
                                       const SecretLookup& secret_of, WallTime now);

 private:
  /// `scope` is `DAY/REGION/SERVICE/aws4_request`.
  std::string signature(std::string_view secret, std::string_view scope, std::string_view timestamp,
                        std::string_view canonical_request);

  std::string key_secret_;
  std::string key_scope_;
  std::string key_;
};

}  // namespace millrace::aws
