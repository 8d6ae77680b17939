#pragma once

#include <memory>
#include <string>

struct ssl_st;
struct ssl_ctx_st;
struct ssl_session_st;

namespace millrace::net {

struct TlsFree {
  void operator()(ssl_st* connection) const;
  void operator()(ssl_ctx_st* context) const;
  void operator()(ssl_session_st* session) const;
};

using TlsConnection = std::unique_ptr<ssl_st, TlsFree>;
using TlsSession = std::unique_ptr<ssl_session_st, TlsFree>;

/// What all of one client's, or one server's, connections share. TLS 1.2 or later.
class TlsContext {
 public:
  /// Trusts the authorities in `ca_bundle`, or the system's if it is empty.
  static TlsContext for_client(const std::string& ca_bundle);
  static TlsContext for_server(const std::string& certificate_file, const std::string& key_file);

  /// Accepts only a certificate for `host`. `earlier` may be null.
  TlsConnection connect_to(const std::string& host, ssl_session_st* earlier) const;
  TlsConnection accept() const;

 private:
  TlsContext();

  std::unique_ptr<ssl_ctx_st, TlsFree> context_;
};

/// Throws why `connection` has just failed.
[[noreturn]] void throw_tls_failure(const ssl_st& connection);

}  // namespace millrace::net
