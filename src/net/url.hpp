#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "net/http.hpp"

namespace millrace::net {

struct Url {
  /// The host is in lower case, and an IPv6 address has no brackets.
  Origin origin;
  /// The path and the query, percent-encoded. At least `/`.
  std::string target = "/";
  /// `user:password`, decoded. Empty if the URL has none.
  std::string user_info;
};

/// Reads an http or https URL. Spaces and other characters that people leave unencoded in a path or a query are
/// encoded, as a browser does. Throws an `invalid_request` Error, which does not quote the URL.
Url parse_url(std::string_view text);

/// `example.com`, `[::1]:8080`: what belongs in a Host header.
std::string host_header(const Origin& origin);
/// `https://example.com`
std::string to_string(const Origin& origin);

/// The parts of a target before and after its `?`, still encoded.
std::string_view path_of(std::string_view target);
std::string_view query_of(std::string_view target);

/// Keeps only letters, digits and `-._~`.
std::string percent_encode(std::string_view text);
/// Keeps `/` too.
std::string percent_encode_path(std::string_view path);
/// Nothing if a `%` is not followed by two hex digits.
std::optional<std::string> percent_decode(std::string_view text);
/// The same, and `+` is a space.
std::optional<std::string> form_decode(std::string_view text);

using FormFields = std::vector<std::pair<std::string, std::string>>;

/// `a=1&b=x%20y`, for a query or a form's body.
std::string encode_form(const FormFields& fields);
std::optional<FormFields> parse_form(std::string_view text);

}  // namespace millrace::net
