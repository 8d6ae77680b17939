#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/task.hpp"
#include "base/time.hpp"

namespace millrace::net {

using Headers = std::vector<std::pair<std::string, std::string>>;

/// The first with that name, in any letter case.
std::optional<std::string_view> find_header(const Headers& headers, std::string_view name);

struct HttpRequest {
  std::string method = "GET";
  /// The path and the query, percent-encoded.
  std::string target = "/";
  Headers headers;
  std::string body;
};

struct HttpResponse {
  int status = 200;
  Headers headers;
  std::string body;
};

/// Where a request goes.
struct Origin {
  bool tls = false;
  std::string host;
  int port = 80;

  auto operator<=>(const Origin&) const = default;
};

/// Sends requests. HttpClient is the real one.
class HttpTransport {
 public:
  virtual ~HttpTransport() = default;

  /// Gives any reply, whatever its status. Throws a `network`, `tls`, `timeout` or `limit` Error, which names the
  /// origin and never the target. `origin` and `request` outlive the call.
  virtual Task<HttpResponse> send(const Origin& origin, const HttpRequest& request, Duration timeout) = 0;
};

}  // namespace millrace::net
