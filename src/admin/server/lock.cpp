#include "admin/server/lock.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "admin/server/api.hpp"
#include "base/digest.hpp"
#include "base/random.hpp"
#include "base/text.hpp"

namespace millrace::admin {
namespace {

constexpr std::size_t shortest_public_token = 16;

/// From `host`, `host:port`, `[::1]:port`, or a URL.
std::string host_in(std::string_view text) {
  if (const std::size_t scheme = text.find("://"); scheme != std::string_view::npos) text.remove_prefix(scheme + 3);
  return to_lower(text.starts_with('[') ? text.substr(1, text.find(']') - 1)
                                        : text.substr(0, text.find_first_of(":/")));
}

}  // namespace

Lock::Lock(const net::Address& address, const std::vector<std::string>& host_names, const Environment& environment)
    : on_loopback_(net::is_loopback(address.host)),
      token_(trim(environment(std::string(token_variable)).value_or(""))),
      token_is_fixed_(!token_.empty()) {
  for (const std::string& names : host_names) {
    for (const std::string_view name : split(names, ',')) host_names_.push_back(host_in(trim(name)));
  }
  if (!on_loopback_ && !net::is_ip_address(address.host)) host_names_.push_back(to_lower(address.host));
  std::erase(host_names_, "");
  if (!token_is_fixed_) token_ = secret_token();

  const auto unfit = [](std::string_view why) {
    return Error(ErrorType::configuration, fmt::format("{} {}", token_variable, why),
                 "Make one with `openssl rand -hex 16`.");
  };
  if (!std::ranges::all_of(token_, [](char letter) { return letter > ' ' && letter <= '~'; })) {
    throw unfit("holds a space, or a character that is not ASCII");
  }
  if ((!on_loopback_ || !host_names_.empty()) && token_.size() < shortest_public_token) {
    throw unfit(fmt::format("needs {} characters, since other machines can reach the console", shortest_public_token));
  }
}

bool Lock::is_named(std::string_view authority) const {
  return std::ranges::contains(host_names_, host_in(authority));
}

/// Whoever owns a name can point it at this machine, so names must be listed; nobody owns an address.
bool Lock::is_own_host(std::string_view authority) const {
  const std::string host = host_in(authority);
  return net::is_loopback(host) || is_named(authority) || (!on_loopback_ && net::is_ip_address(host));
}

bool Lock::is_own_origin(std::string_view origin, std::string_view host) const {
  const std::size_t scheme = origin.find("://");
  // A proxy may have put its own Host in place of the page's.
  return scheme != std::string_view::npos && (equal_ignoring_case(origin.substr(scheme + 3), host) || is_named(origin));
}

void Lock::admit(const net::HttpRequest& request) const {
  const std::string_view host = net::find_header(request.headers, "Host").value_or("");
  if (!is_own_host(host)) {
    throw Refusal(403, "Forbidden", "the console does not know itself by this host name",
                  "Use its address, or start Millrace with --console-host NAME.");
  }
  const std::optional<std::string_view> origin = net::find_header(request.headers, "Origin");
  const std::string_view site = net::find_header(request.headers, "Sec-Fetch-Site").value_or("none");
  if ((origin && !is_own_origin(*origin, host)) || (site != "none" && site != "same-origin")) {
    throw Refusal(403, "Forbidden", "a page from another site may not call the console",
                  "Behind a proxy, start Millrace with --console-host NAME.");
  }
  constexpr std::string_view scheme = "Bearer ";
  const std::string_view given = net::find_header(request.headers, "Authorization").value_or("");
  if (!equal_ignoring_case(given.substr(0, scheme.size()), scheme) ||
      !equal_secrets(trim(given.substr(scheme.size())), token_)) {
    throw Refusal(401, "Unauthorized", "the token is missing or wrong",
                  "Open the link in Millrace's log, or send its token as `Authorization: Bearer TOKEN`.");
  }
}

std::string Lock::invitation(std::string_view url) const {
  // A browser keeps what follows the `#` to itself, so no proxy logs it.
  return token_is_fixed_ ? fmt::format("{} (its token is {})", url, token_variable)
                         : fmt::format("{}/#token={}", url, token_);
}

}  // namespace millrace::admin
