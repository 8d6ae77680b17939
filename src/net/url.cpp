#include "net/url.hpp"

#include <algorithm>
#include <cctype>

#include <boost/url/authority_view.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/pchars.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "base/text.hpp"
#include "net/address.hpp"

namespace millrace::net {
namespace {

namespace urls = boost::urls;

int default_port(bool tls) {
  return tls ? 443 : 80;
}

[[noreturn]] void refuse_url(std::string_view problem) {
  throw Error(ErrorType::invalid_request, "the URL " + std::string(problem),
              "Write it as http://HOST/PATH or https://HOST/PATH, with :PORT after the host if it needs one.");
}

std::optional<std::string> decode(std::string_view text, bool plus_is_space) {
  const auto encoded = urls::make_pct_string_view(text);
  if (!encoded) return std::nullopt;
  return encoded->decode(urls::encoding_opts(plus_is_space));
}

/// Encodes what may not stand in a target, and keeps the escapes that it has.
std::string clean_target(std::string_view text) {
  constexpr urls::grammar::lut_chars allowed = urls::pchars + '/' + '?';
  const auto is_hex_at = [text](std::size_t index) {
    return index < text.size() && std::isxdigit(static_cast<unsigned char>(text[index])) != 0;
  };
  std::string target = text.starts_with('/') ? "" : "/";
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (allowed(text[index]) || (text[index] == '%' && is_hex_at(index + 1) && is_hex_at(index + 2))) {
      target += text[index];
    } else {
      target += percent_encode(text.substr(index, 1));
    }
  }
  return target;
}

}  // namespace

Url parse_url(std::string_view text) {
  text = trim(text);
  text = text.substr(0, text.find('#'));
  const std::size_t scheme_end = text.find("://");
  const std::string scheme = to_lower(text.substr(0, scheme_end));
  if (scheme_end == std::string_view::npos || (scheme != "http" && scheme != "https")) {
    refuse_url("does not start with http:// or https://");
  }
  text.remove_prefix(scheme_end + 3);
  const std::size_t authority_end = std::min(text.find_first_of("/?"), text.size());
  const auto authority = urls::parse_authority(text.substr(0, authority_end));
  if (!authority || authority->encoded_host().empty() || authority->encoded_host().contains('%')) {
    refuse_url("has no valid host");
  }

  const bool tls = scheme == "https";
  const std::optional<std::uint16_t> port =
      authority->port().empty() ? default_port(tls) : parse_number<std::uint16_t>(authority->port());
  if (port.value_or(0) == 0) refuse_url("has a port that is not from 1 to 65535");
  return {.origin = {tls, to_lower(authority->host_address()), *port},
          .target = clean_target(text.substr(authority_end)),
          .user_info = authority->userinfo()};
}

std::string host_header(const Origin& origin) {
  std::string text = to_string(Address{origin.host, origin.port});
  if (origin.port == default_port(origin.tls)) text.erase(text.rfind(':'));
  return text;
}

std::string to_string(const Origin& origin) {
  return (origin.tls ? "https://" : "http://") + host_header(origin);
}

std::string_view path_of(std::string_view target) {
  return target.substr(0, target.find('?'));
}

std::string_view query_of(std::string_view target) {
  return target.substr(std::min(path_of(target).size() + 1, target.size()));
}

std::string percent_encode(std::string_view text) {
  return urls::encode(text, urls::unreserved_chars);
}

std::string percent_encode_path(std::string_view path) {
  constexpr urls::grammar::lut_chars kept = urls::unreserved_chars + '/';
  return urls::encode(path, kept);
}

std::optional<std::string> percent_decode(std::string_view text) {
  return decode(text, false);
}

std::optional<std::string> form_decode(std::string_view text) {
  return decode(text, true);
}

std::string encode_form(const FormFields& fields) {
  std::string text;
  for (const auto& [name, value] : fields) {
    text.append(text.empty() ? "" : "&").append(percent_encode(name)).append("=").append(percent_encode(value));
  }
  return text;
}

std::optional<FormFields> parse_form(std::string_view text) {
  FormFields fields;
  for (const std::string_view field : split(text, '&')) {
    if (field.empty()) continue;
    const std::size_t equals = std::min(field.find('='), field.size());
    std::optional<std::string> name = form_decode(field.substr(0, equals));
    std::optional<std::string> value = form_decode(field.substr(std::min(equals + 1, field.size())));
    if (!name || !value) return std::nullopt;
    fields.emplace_back(std::move(*name), std::move(*value));
  }
  return fields;
}

}  // namespace millrace::net
