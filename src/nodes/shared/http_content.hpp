#pragma once

#include "net/http.hpp"
#include "nodes/node.hpp"

namespace millrace::nodes {

inline std::vector<std::string_view> http_methods() {
  return {"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"};
}

/// What the `http` and `respond` steps both send.
struct HttpContent {
  void describe(Fields& fields, std::string_view body_default);
  static void check_headers(const Check& check);

  /// Throws for a header that would break out of its line.
  net::Headers headers_for(const Call& call) const;
  /// Gives the `body`, or else the message's, and adds its Content-Type unless `to` has one.
  std::string body_for(const Call& call, net::Headers& to) const;

  Entries<Dynamic<std::string>> headers;
  std::optional<Dynamic<Value>> body;
};

}  // namespace millrace::nodes
