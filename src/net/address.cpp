#include "net/address.hpp"

#include <array>
#include <cstdint>

#include <arpa/inet.h>
#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace millrace::net {
namespace {

using IpBytes = std::array<std::uint8_t, 16>;

/// An IPv4 address is given in its IPv6 form, ::ffff:a.b.c.d.
std::optional<IpBytes> parse_ip(std::string_view host) {
  const std::string text = (host.contains(':') ? "" : "::ffff:") + std::string(host);
  IpBytes bytes{};
  if (host.find_first_of(".:") == std::string_view::npos || inet_pton(AF_INET6, text.c_str(), bytes.data()) != 1) {
    return std::nullopt;
  }
  return bytes;
}

}  // namespace

Address parse_address(std::string_view text) {
  text = trim(text);
  const std::size_t colon = text.rfind(':');
  const std::optional<std::uint16_t> port = parse_number<std::uint16_t>(text.substr(colon + 1));
  std::string_view host = colon == std::string_view::npos ? "127.0.0.1" : text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  if (!port || (bracketed ? !is_ip_address(host) : host.find_first_of(":/[] ") != std::string_view::npos)) {
    throw Error(ErrorType::configuration, fmt::format("`{}` is not an address to listen on", text),
                "Write HOST:PORT, such as 127.0.0.1:8080 or [::1]:8080, with a port from 0 to 65535.");
  }
  return {host.empty() ? "0.0.0.0" : to_lower(host), *port};
}

std::string to_string(const Address& address) {
  if (address.host.contains(':')) return fmt::format("[{}]:{}", address.host, address.port);
  return fmt::format("{}:{}", address.host, address.port);
}

bool is_loopback(std::string_view host) {
  return equal_ignoring_case(host, "localhost") || is_in_block(host, "127.0.0.0/8") || is_in_block(host, "::1");
}

bool is_ip_address(std::string_view host) {
  return parse_ip(host).has_value();
}

bool is_in_block(std::string_view host, std::string_view block) {
  const std::size_t slash = block.find('/');
  const std::optional<IpBytes> address = parse_ip(host);
  const std::optional<IpBytes> network = parse_ip(block.substr(0, slash));
  const unsigned width = block.contains(':') ? 128 : 32;
  const std::optional<unsigned> prefix =
      slash == std::string_view::npos ? width : parse_number<unsigned>(block.substr(slash + 1));
  if (!address || !network || !prefix || *prefix > width) return false;
  for (unsigned bit = 0; bit < 128 - width + *prefix; ++bit) {
    if ((((*address)[bit / 8] ^ (*network)[bit / 8]) & (0x80U >> (bit % 8))) != 0) return false;
  }
  return true;
}

}  // namespace millrace::net
