#include "aws/credential_document.hpp"

#include <boost/json/parse.hpp>
#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace millrace::aws {

Credentials read_credential_document(std::string_view json, std::string source) {
  boost::system::error_code problem;
  const boost::json::value document = boost::json::parse(without_byte_order_mark(json), problem);
  const auto text = [&document](std::string_view name) {
    const boost::json::value* member = document.is_object() ? document.get_object().if_contains(name) : nullptr;
    return member != nullptr && member->is_string() ? std::string(member->get_string()) : std::string();
  };
  const std::string expiration = text("Expiration");
  Credentials credentials{text("AccessKeyId"), text("SecretAccessKey"),
                          text(text("Token").empty() ? "SessionToken" : "Token"), parse_rfc3339(expiration),
                          std::move(source)};
  if (credentials.access_key_id.empty() || credentials.secret_access_key.empty() ||
      (!expiration.empty() && !credentials.expires_at)) {
    throw Error(
        ErrorType::auth, fmt::format("{} gave no valid credentials", credentials.source),
        "It must give a JSON object with AccessKeyId, SecretAccessKey and, if they expire, an RFC 3339 Expiration.");
  }
  return credentials;
}

}  // namespace millrace::aws
