#pragma once

#include <optional>
#include <string_view>

#include "base/task.hpp"
#include "net/descriptor.hpp"
#include "net/tls.hpp"

namespace millrace::net {

/// Bytes over a socket or a pipe, in the clear or through TLS. Failures are `network`, `tls` or `timeout` Errors.
///
/// Every stream reads into one shared buffer, so use what a read gives before the next wait.
class Stream {
 public:
  Stream(IoLoop& loop, FileHandle handle) : descriptor_(loop, std::move(handle)) {}

  Task<> start_tls(TlsConnection connection, Time deadline);
  /// Null unless there is one that can be resumed.
  TlsSession tls_session() const;
  bool resumed_tls_session() const;

  /// Empty at the end of the stream.
  Task<std::string_view> read(Time deadline);
  /// The same, but nothing if it would have to wait.
  std::optional<std::string_view> try_read();
  /// Both parts, in one system call if they fit.
  Task<> write(std::string_view first, std::string_view second, Time deadline);

  Descriptor& descriptor() { return descriptor_; }

 private:
  Descriptor::Wait wait_to(Descriptor::Direction direction, Time deadline);
  Descriptor::Wait wait_for_tls(int result, Time deadline);
  std::optional<std::string_view> try_read_tls();
  Task<> write_plain(std::string_view first, std::string_view second, Time deadline);
  Task<> write_tls(std::string_view first, std::string_view second, Time deadline);

  Descriptor descriptor_;
  TlsConnection tls_;
  /// OpenSSL may hold input that the socket will not announce again.
  bool tls_holds_input_ = false;
};

}  // namespace millrace::net
