#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "net/http.hpp"

namespace millrace::net {

/// Reads one message, from bytes that arrive in any pieces, into a request or a response that outlives it.
class HttpParser {
 public:
  struct Limits {
    std::size_t header_bytes;
    /// Of the body that the message holds, so an owner that takes it as it comes can read any length.
    std::size_t body_bytes;
  };
  enum class State { head, body, done, malformed, head_too_large, body_too_large };

  static std::unique_ptr<HttpParser> for_request(HttpRequest& request, Limits limits);
  /// `head_only` for the reply to HEAD or CONNECT.
  static std::unique_ptr<HttpParser> for_response(HttpResponse& response, Limits limits, bool head_only);
  virtual ~HttpParser() = default;

  /// Empty bytes mean that the stream has ended.
  virtual void feed(std::string_view bytes) = 0;
  /// Once it is done: whether the connection may carry another message.
  virtual bool allows_reuse() const = 0;

  State state() const { return state_; }
  bool needs_more() const { return state_ == State::head || state_ == State::body; }
  /// Once it is done: what came after the message.
  std::string take_rest() { return std::move(unparsed_); }

 private:
  template <class Message>
  friend class BeastParser;

  State state_ = State::head;
  std::string unparsed_;
};

/// `Not Found`
std::string_view reason_phrase(int status);

}  // namespace millrace::net
