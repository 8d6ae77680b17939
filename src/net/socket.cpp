#include "net/socket.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <limits>

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

namespace millrace::net {
namespace {

void switch_on(const FileHandle& socket, int level, int option) {
  const int on = 1;
  setsockopt(socket.get(), level, option, &on, sizeof on);
}

FileHandle open_socket(const SocketAddress& address) {
  FileHandle socket(::socket(address.storage.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!socket) throw Error(ErrorType::network, describe_errno(errno));
  // Accepted sockets inherit it.
  switch_on(socket, IPPROTO_TCP, TCP_NODELAY);
  return socket;
}

std::string fix_for_listening(int problem) {
  switch (problem) {
    case EADDRINUSE: return "Stop the program that has the port, or choose another; port 0 picks a free one.";
    case EACCES: return "Choose a port above 1023.";
    default: return "Choose an address of this machine, such as 127.0.0.1.";
  }
}

}  // namespace

std::vector<SocketAddress> look_up(const Address& address) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int problem = getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &first)) {
    throw Error(ErrorType::network, fmt::format("its name could not be looked up ({})", gai_strerror(problem)),
                "Check the host name or the region, and this machine's DNS.");
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(first, freeaddrinfo);
  std::vector<SocketAddress> found;
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    SocketAddress& copy = found.emplace_back();
    std::memcpy(&copy.storage, entry->ai_addr, entry->ai_addrlen);
    copy.size = entry->ai_addrlen;
  }
  return found;
}

Task<std::unique_ptr<Stream>> connect_to(IoLoop& loop, SocketAddress peer, Time deadline) {
  FileHandle socket = open_socket(peer);
  // Asking again tells how the attempt went.
  const auto progress = [&peer, number = socket.get()] {
    return connect(number, peer.get(), peer.size) == 0 ? 0 : errno;
  };
  int state = progress();
  auto stream = std::make_unique<Stream>(loop, std::move(socket));
  while (state == EINPROGRESS || state == EALREADY) {
    if (loop.now() >= deadline) throw Error(ErrorType::timeout, "it did not accept a connection in time");
    co_await stream->descriptor().ready_to(Descriptor::Direction::write, deadline);
    state = progress();
  }
  if (state != 0 && state != EISCONN) throw Error(ErrorType::network, describe_errno(state));
  co_return stream;
}

FileHandle listen_on(const Address& address) {
  int problem = 0;
  try {
    std::vector<SocketAddress> choices = look_up(address);
    // For `localhost`: every client tries 127.0.0.1, but not every one tries ::1.
    std::partition(choices.begin(), choices.end(),
                   [](const SocketAddress& choice) { return choice.storage.ss_family == AF_INET; });
    FileHandle socket = open_socket(choices.front());
    switch_on(socket, SOL_SOCKET, SO_REUSEADDR);
    if (bind(socket.get(), choices.front().get(), choices.front().size) == 0 &&
        listen(socket.get(), std::numeric_limits<int>::max()) == 0) {
      return socket;
    }
    problem = errno;
    throw Error(ErrorType::network, describe_errno(problem));
  } catch (const Error& error) {
    throw Error(ErrorType::configuration, fmt::format("cannot listen on {}: {}", to_string(address), error.message),
                fix_for_listening(problem));
  }
}

int local_port(int socket) {
  SocketAddress local;
  getsockname(socket, local.get(), &local.size);
  // The port is at the same place in an IPv6 address.
  return ntohs(reinterpret_cast<const sockaddr_in*>(local.get())->sin_port);
}

}  // namespace millrace::net
