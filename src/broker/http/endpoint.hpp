#pragma once

#include "aws/sigv4.hpp"
#include "base/loop.hpp"
#include "broker/http/face.hpp"
#include "net/http.hpp"

namespace millrace::broker {

/// Answers HTTP requests as SQS would. It has no socket, so it runs on any loop.
class Endpoint {
 public:
  struct Options {
    AccessKeys access_keys;
    bool tls = false;
  };

  Endpoint(Loop& loop, Broker& broker, Options options) : loop_(loop), broker_(broker), options_(std::move(options)) {}

  /// Every failure becomes a reply.
  Task<net::HttpResponse> answer(net::HttpRequest& request);
  /// Words a refusal of the server's own in the caller's protocol.
  net::HttpResponse refuse(const net::HttpRequest& request, int status, std::string_view reason);

 private:
  /// Throws unless the caller may use the broker.
  void admit(const net::HttpRequest& request);

  Loop& loop_;
  Broker& broker_;
  Options options_;
  aws::Signer signer_;
};

}  // namespace millrace::broker
