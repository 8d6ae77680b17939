#include "net/tls.hpp"

#include <cerrno>
#include <filesystem>

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "base/error.hpp"
#include "net/address.hpp"
#include "net/descriptor.hpp"

namespace millrace::net {
namespace {

std::string take_openssl_reason() {
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return describe_errno(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason == nullptr ? "it is not valid" : reason;
}

void require_loaded(int result, std::string_view what, const std::string& file, std::string_view fix) {
  if (result == 1) return;
  throw Error(ErrorType::configuration, fmt::format("cannot use {} as the {}: {}", file, what, take_openssl_reason()),
              std::string(fix));
}

/// A folder of authorities named by their hashes is read one file at a time, on demand. Parsing the system's whole
/// bundle takes longer than the rest of starting up, so that is only for systems with no such folder.
bool has_hashed_authorities() {
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(X509_get_default_cert_dir(), missing)) {
    if (entry.path().extension() == ".0") return true;
  }
  return false;
}

std::string_view fix_for_certificate(long problem) {
  switch (problem) {
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH: return "Use a host name that the certificate lists.";
    case X509_V_ERR_CERT_HAS_EXPIRED:
    case X509_V_ERR_CERT_NOT_YET_VALID: return "Check this machine's clock, or renew the server's certificate.";
    default: return "If you trust its issuer, name its PEM file in SSL_CERT_FILE, or for AWS calls in AWS_CA_BUNDLE.";
  }
}

}  // namespace

void TlsFree::operator()(SSL* connection) const {
  // Without a farewell, OpenSSL would not resume the session.
  if (SSL_is_init_finished(connection) == 1) SSL_shutdown(connection);
  SSL_free(connection);
  ERR_clear_error();
}

void TlsFree::operator()(SSL_CTX* context) const {
  SSL_CTX_free(context);
}

void TlsFree::operator()(SSL_SESSION* session) const {
  SSL_SESSION_free(session);
}

TlsContext::TlsContext() : context_(SSL_CTX_new(TLS_method())) {
  if (!context_) throw Error(ErrorType::tls, "OpenSSL could not start: " + take_openssl_reason());
  SSL_CTX* context = context_.get();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // HTTP frames its own messages, and many peers close with no farewell.
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
  // One system call reads a reply of several records, into a buffer that a waiting connection gives back.
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_read_ahead(context, 1);
  SSL_CTX_set_default_read_buffer_len(context, std::size_t{48} << 10U);
}

TlsContext TlsContext::for_client(const std::string& ca_bundle) {
  TlsContext tls;
  SSL_CTX* context = tls.context_.get();
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  if (!ca_bundle.empty()) {
    require_loaded(SSL_CTX_load_verify_file(context, ca_bundle.c_str()), "CA bundle", ca_bundle,
                   "Name a PEM file of certificates in AWS_CA_BUNDLE or SSL_CERT_FILE, or unset it.");
  } else if (has_hashed_authorities()) {
    SSL_CTX_set_default_verify_dir(context);
  } else {
    SSL_CTX_set_default_verify_paths(context);
  }
  return tls;
}

TlsContext TlsContext::for_server(const std::string& certificate_file, const std::string& key_file) {
  TlsContext tls;
  SSL_CTX* context = tls.context_.get();
  // OpenSSL would otherwise ask the terminal for a passphrase.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  require_loaded(SSL_CTX_use_certificate_chain_file(context, certificate_file.c_str()), "TLS certificate",
                 certificate_file, "Give a PEM file with the server's certificate first.");
  constexpr std::string_view key_fix = "Give the certificate's own key, as a PEM file with no passphrase.";
  require_loaded(SSL_CTX_use_PrivateKey_file(context, key_file.c_str(), SSL_FILETYPE_PEM), "TLS key", key_file,
                 key_fix);
  require_loaded(SSL_CTX_check_private_key(context), "TLS key", key_file, key_fix);
  return tls;
}

TlsConnection TlsContext::connect_to(const std::string& host, SSL_SESSION* earlier) const {
  TlsConnection connection(SSL_new(context_.get()));
  if (!connection || SSL_set1_host(connection.get(), host.c_str()) != 1) {
    throw Error(ErrorType::tls, "OpenSSL could not start a connection: " + take_openssl_reason());
  }
  SSL_set_hostflags(connection.get(), X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  if (!is_ip_address(host)) SSL_set_tlsext_host_name(connection.get(), host.c_str());
  if (earlier != nullptr) SSL_set_session(connection.get(), earlier);
  SSL_set_connect_state(connection.get());
  return connection;
}

TlsConnection TlsContext::accept() const {
  TlsConnection connection(SSL_new(context_.get()));
  if (!connection) throw Error(ErrorType::tls, "OpenSSL could not start a connection: " + take_openssl_reason());
  SSL_set_accept_state(connection.get());
  return connection;
}

void throw_tls_failure(const SSL& connection) {
  if (const long problem = SSL_get_verify_result(&connection); problem != X509_V_OK) {
    throw Error(ErrorType::tls, fmt::format("its certificate was refused: {}", X509_verify_cert_error_string(problem)),
                std::string(fix_for_certificate(problem)));
  }
  if (ERR_peek_error() == 0) throw Error(ErrorType::network, "the connection was broken");
  if (ERR_GET_REASON(ERR_peek_error()) == SSL_R_WRONG_VERSION_NUMBER) {
    throw Error(ErrorType::tls, "it does not speak TLS", "Check the port, or use http:// for this address.");
  }
  throw Error(ErrorType::tls, "TLS failed: " + take_openssl_reason());
}

}  // namespace millrace::net
