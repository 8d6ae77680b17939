#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/task.hpp"
#include "net/address.hpp"
#include "net/io_loop.hpp"

namespace millrace::broker {

class Broker;

/// Secret access keys, by their ids.
using AccessKeys = std::map<std::string, std::string, std::less<>>;

struct HttpFaceOptions {
  net::Address address;
  /// With any, every request must be signed with one of them.
  AccessKeys access_keys;
  /// Allows an address other than loopback with no keys.
  bool no_auth = false;
  /// PEM files.
  std::string tls_certificate;
  std::string tls_key;
};

/// Throws a `configuration` Error if these would leave the broker open to other machines unasked.
void check(const HttpFaceOptions& options);

/// The broker on a socket, for any AWS SDK. The broker outlives it.
class HttpFace {
 public:
  /// Listens at once, and makes its URL the broker's base URL. Throws a `configuration` Error if it cannot.
  HttpFace(net::IoLoop& loop, Broker& broker, HttpFaceOptions options = {});
  ~HttpFace();

  /// With the port that it was given.
  const net::Address& address() const;
  /// `http://127.0.0.1:9324`
  std::string url() const;

  /// Stops listening, ends the broker's long polls, and lets other requests finish, for at most `limit`.
  Task<> drain(Duration limit = 5s);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace millrace::broker
