#include "net/stream.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <span>
#include <vector>

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/uio.h>
#include <unistd.h>

namespace millrace::net {
namespace {

using Direction = Descriptor::Direction;

std::span<char> shared_buffer() {
  thread_local std::vector<char> buffer(std::size_t{256} << 10U);
  return buffer;
}

void throw_unless_would_block() {
  if (errno != EAGAIN && errno != EINTR) throw Error(ErrorType::network, describe_errno(errno));
}

iovec as_iovec(std::string_view bytes) {
  return {const_cast<char*>(bytes.data()), bytes.size()};
}

}  // namespace

Descriptor::Wait Stream::wait_to(Direction direction, Time deadline) {
  if (descriptor_.loop().now() >= deadline) throw Error(ErrorType::timeout, "it took too long");
  return descriptor_.ready_to(direction, deadline);
}

Descriptor::Wait Stream::wait_for_tls(int result, Time deadline) {
  const int need = SSL_get_error(tls_.get(), result);
  if (need != SSL_ERROR_WANT_READ && need != SSL_ERROR_WANT_WRITE) throw_tls_failure(*tls_);
  return wait_to(need == SSL_ERROR_WANT_READ ? Direction::read : Direction::write, deadline);
}

Task<> Stream::start_tls(TlsConnection connection, Time deadline) {
  tls_ = std::move(connection);
  SSL_set_fd(tls_.get(), descriptor_.get());
  while (true) {
    ERR_clear_error();
    const int result = SSL_do_handshake(tls_.get());
    if (result == 1) break;
    co_await wait_for_tls(result, deadline);
  }
  tls_holds_input_ = true;
}

TlsSession Stream::tls_session() const {
  TlsSession session(tls_ ? SSL_get1_session(tls_.get()) : nullptr);
  return session && SSL_SESSION_is_resumable(session.get()) == 1 ? std::move(session) : nullptr;
}

bool Stream::resumed_tls_session() const {
  return tls_ && SSL_session_reused(tls_.get()) == 1;
}

Task<std::string_view> Stream::read(Time deadline) {
  while (true) {
    // Waiting first spares a read that would find nothing, and keeps a fast sender from holding the loop.
    if (!tls_holds_input_) co_await wait_to(Direction::read, deadline);
    if (const std::optional<std::string_view> bytes = try_read()) co_return *bytes;
  }
}

std::optional<std::string_view> Stream::try_read() {
  if (tls_) return try_read_tls();
  const std::span<char> buffer = shared_buffer();
  const ssize_t size = ::read(descriptor_.get(), buffer.data(), buffer.size());
  if (size >= 0) return std::string_view(buffer.data(), static_cast<std::size_t>(size));
  throw_unless_would_block();
  return std::nullopt;
}

std::optional<std::string_view> Stream::try_read_tls() {
  const std::span<char> buffer = shared_buffer();
  std::size_t filled = 0;
  int problem = SSL_ERROR_NONE;
  ERR_clear_error();
  do {
    std::size_t size = 0;
    const int result = SSL_read_ex(tls_.get(), buffer.data() + filled, buffer.size() - filled, &size);
    if (result != 1) problem = SSL_get_error(tls_.get(), result);
    filled += size;
  } while (problem == SSL_ERROR_NONE && filled < buffer.size() && SSL_has_pending(tls_.get()) == 1);

  const bool would_block = problem == SSL_ERROR_WANT_READ || problem == SSL_ERROR_WANT_WRITE;
  // An end or a failure that follows some data is met again by the next read.
  tls_holds_input_ = filled == buffer.size() || (problem != SSL_ERROR_NONE && !would_block);
  if (filled > 0 || problem == SSL_ERROR_ZERO_RETURN) return std::string_view(buffer.data(), filled);
  if (problem != SSL_ERROR_NONE && !would_block) throw_tls_failure(*tls_);
  return std::nullopt;
}

Task<> Stream::write(std::string_view first, std::string_view second, Time deadline) {
  return tls_ ? write_tls(first, second, deadline) : write_plain(first, second, deadline);
}

Task<> Stream::write_plain(std::string_view first, std::string_view second, Time deadline) {
  while (true) {
    const std::array parts{as_iovec(first), as_iovec(second)};
    const ssize_t result = writev(descriptor_.get(), parts.data(), parts.size());
    if (result < 0) throw_unless_would_block();
    const std::size_t written = result < 0 ? 0 : static_cast<std::size_t>(result);
    const std::size_t of_first = std::min(written, first.size());
    first.remove_prefix(of_first);
    second.remove_prefix(written - of_first);
    if (first.empty() && second.empty()) co_return;
    co_await wait_to(Direction::write, deadline);
  }
}

Task<> Stream::write_tls(std::string_view first, std::string_view second, Time deadline) {
  // Each record is a system call, so the first is filled from both parts.
  constexpr std::size_t record_size = SSL3_RT_MAX_PLAIN_LENGTH;
  const std::string_view filling = second.substr(0, record_size - std::min(first.size(), record_size));
  std::string opening;
  opening.reserve(first.size() + filling.size());
  opening.append(first).append(filling);

  for (const std::string_view part : {std::string_view(opening), second.substr(filling.size())}) {
    while (!part.empty()) {
      ERR_clear_error();
      std::size_t written = 0;
      const int result = SSL_write_ex(tls_.get(), part.data(), part.size(), &written);
      if (result == 1) break;
      co_await wait_for_tls(result, deadline);
    }
  }
}

}  // namespace millrace::net
