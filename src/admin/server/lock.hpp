#pragma once

#include "base/environment.hpp"
#include "net/address.hpp"
#include "net/http.hpp"

namespace millrace::admin {

/// Decides who may call the API, which can run code with the user's credentials.
class Lock {
 public:
  static constexpr std::string_view token_variable = "MILLRACE_CONSOLE_TOKEN";

  /// `host_names` are what the console is called besides `localhost` and its addresses, as behind a proxy. Throws a
  /// `configuration` Error for a token from the environment that cannot serve.
  Lock(const net::Address& address, const std::vector<std::string>& host_names, const Environment& environment);

  /// Throws a Refusal for a foreign Host or Origin, and then for a wrong token.
  void admit(const net::HttpRequest& request) const;
  /// For the log. A token that the user chose stays out of it.
  std::string invitation(std::string_view url) const;

 private:
  bool is_own_host(std::string_view authority) const;
  bool is_named(std::string_view authority) const;
  bool is_own_origin(std::string_view origin, std::string_view host) const;

  bool on_loopback_;
  std::vector<std::string> host_names_;
  std::string token_;
  bool token_is_fixed_ = false;
};

}  // namespace millrace::admin
