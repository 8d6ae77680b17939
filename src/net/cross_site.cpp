#include "net/cross_site.hpp"

#include "base/text.hpp"
#include "net/address.hpp"

namespace millrace::net {
namespace {

/// Browsers leave Origin off a page's GET to its own origin, and Sec-Fetch-Site off plain HTTP to a host name, so a
/// rebound page shows neither. It cannot remove Accept-Language; Node.js's fetch sends that too, with Sec-Fetch-Mode.
bool is_from_browser(const Headers& headers) {
  return find_header(headers, "Origin") || find_header(headers, "Sec-Fetch-Site") ||
         find_header(headers, "User-Agent").value_or("").starts_with("Mozilla/") ||
         (find_header(headers, "Accept-Language") && !find_header(headers, "Sec-Fetch-Mode"));
}

/// Whoever owns a name can point it at this machine; nobody owns these.
bool cannot_be_rebound(std::string_view host_and_port) {
  const std::string host =
      to_lower(host_and_port.starts_with('[') ? host_and_port.substr(1, host_and_port.find(']') - 1)
                                              : host_and_port.substr(0, host_and_port.find(':')));
  return host == "localhost" || host.ends_with(".localhost") || is_ip_address(host);
}

}  // namespace

bool is_from_another_site(const HttpRequest& request) {
  if (!is_from_browser(request.headers)) return false;
  const std::string_view site = find_header(request.headers, "Sec-Fetch-Site").value_or("same-origin");
  if (site == "none") return false;
  const std::string_view host = find_header(request.headers, "Host").value_or("");
  if (site != "same-origin" || !cannot_be_rebound(host)) return true;

  const std::optional<std::string_view> page = find_header(request.headers, "Origin").has_value()
                                                   ? find_header(request.headers, "Origin")
                                                   : find_header(request.headers, "Referer");
  if (!page) return false;
  const std::vector<std::string_view> parts = split(*page, '/');
  return parts.size() < 3 || !equal_ignoring_case(parts[2], host);
}

}  // namespace millrace::net
