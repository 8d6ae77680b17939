#include "net/proxy.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "net/address.hpp"
#include "net/url.hpp"

namespace millrace::net {
namespace {

std::optional<Proxy> parse_proxy(std::string_view variable, std::string_view text) {
  text = trim(text);
  if (text.empty()) return std::nullopt;
  try {
    const Url url = parse_url((text.contains("://") ? "" : "http://") + std::string(text));
    if (url.origin.tls) throw Error(ErrorType::configuration, "TLS to the proxy itself is not supported");
    return Proxy{url.origin, url.user_info.empty() ? "" : "Basic " + to_base64(url.user_info)};
  } catch (const Error& error) {
    throw Error(ErrorType::configuration, fmt::format("{} cannot be used: {}", variable, error.message),
                "Write it as http://HOST:PORT or http://USER:PASSWORD@HOST:PORT, with the password percent-encoded.");
  }
}

/// These mean something else at the proxy, and the link-local ones hand out credentials.
bool is_local(std::string_view host) {
  return is_loopback(host) || is_in_block(host, "169.254.0.0/16") || is_in_block(host, "fd00:ec2::/32");
}

bool is_excepted(const Origin& origin, std::string_view entry) {
  if (entry == "*") return true;
  const std::string port = fmt::format(":{}", origin.port);
  if (entry.ends_with(port) && !is_ip_address(entry)) entry.remove_suffix(port.size());
  if (entry.starts_with('[') && entry.ends_with(']')) entry = entry.substr(1, entry.size() - 2);
  if (is_ip_address(origin.host)) return is_in_block(origin.host, entry);
  entry.remove_prefix(std::min(entry.find_first_not_of("*."), entry.size()));
  return !entry.empty() && (origin.host == entry || origin.host.ends_with("." + std::string(entry)));
}

}  // namespace

ProxyRules::ProxyRules(const HttpClientOptions& options)
    : for_https_(parse_proxy("HTTPS_PROXY", options.https_proxy)),
      for_http_(parse_proxy("HTTP_PROXY", options.http_proxy)),
      exceptions_(to_lower(options.no_proxy)) {
  std::replace(exceptions_.begin(), exceptions_.end(), ' ', ',');
}

std::optional<Proxy> ProxyRules::proxy_for(const Origin& origin) const {
  if (is_local(origin.host)) return std::nullopt;
  for (const std::string_view entry : split(exceptions_, ',')) {
    if (is_excepted(origin, trim(entry))) return std::nullopt;
  }
  return origin.tls ? for_https_ : for_http_;
}

}  // namespace millrace::net
