#pragma once

#include <string>
#include <string_view>

#include "net/http.hpp"

namespace millrace::net {

/// Writes the first line and the headers of a message. What could change the message's meaning on the wire, such as
/// a line break, is refused with an `invalid_request` Error.
class HttpHead {
 public:
  HttpHead(std::string_view method, std::string_view target);
  explicit HttpHead(int status);

  void add(std::string_view name, std::string_view value);
  /// All but Content-Length and Transfer-Encoding: the framing is the sender's business.
  void add_all(const Headers& headers);
  std::string finish();

 private:
  std::string text_;
};

}  // namespace millrace::net
