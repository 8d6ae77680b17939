#pragma once

#include <string>
#include <string_view>

namespace millrace::net {

/// Where a server listens.
struct Address {
  /// A name or an IP address, with no brackets.
  std::string host = "127.0.0.1";
  /// 0 picks a free one.
  int port = 0;

  bool operator==(const Address&) const = default;
};

/// Reads `host:port`, `[::1]:port`, `:port` (every interface) or `port` (loopback). Throws a `configuration` Error.
Address parse_address(std::string_view text);
/// `127.0.0.1:9324`, `[::1]:9324`
std::string to_string(const Address& address);

/// True for `localhost`, 127.0.0.0/8 and ::1. No name is looked up.
bool is_loopback(std::string_view host);
bool is_ip_address(std::string_view host);
/// `block` is `10.0.0.0/8`, `fd00::/8` or one address.
bool is_in_block(std::string_view host, std::string_view block);

}  // namespace millrace::net
