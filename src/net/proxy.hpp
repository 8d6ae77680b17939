#pragma once

#include <optional>
#include <string>

#include "net/http_client.hpp"

namespace millrace::net {

struct Proxy {
  Origin origin;
  /// For Proxy-Authorization. Empty if its URL has no user.
  std::string authorization;
};

/// Chooses the proxy for each origin.
class ProxyRules {
 public:
  explicit ProxyRules(const HttpClientOptions& options);

  std::optional<Proxy> proxy_for(const Origin& origin) const;

 private:
  std::optional<Proxy> for_https_;
  std::optional<Proxy> for_http_;
  std::string exceptions_;
};

}  // namespace millrace::net
