#pragma once

#include <memory>
#include <string>
#include <vector>

#include <sys/socket.h>

#include "net/address.hpp"
#include "net/stream.hpp"

namespace millrace::net {

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
};

/// At least one, or a `network` Error. It blocks, unless the host is an IP address.
std::vector<SocketAddress> look_up(const Address& address);

Task<std::unique_ptr<Stream>> connect_to(IoLoop& loop, SocketAddress peer, Time deadline);

/// Throws a `configuration` Error if it cannot.
FileHandle listen_on(const Address& address);
int local_port(int socket);

}  // namespace millrace::net
