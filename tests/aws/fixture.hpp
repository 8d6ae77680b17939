#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/environment.hpp"
#include "base/task_group.hpp"
#include "net/http.hpp"
#include "support/failure.hpp"

namespace millrace::test {

using Variables = std::map<std::string, std::string>;

/// Follows later changes to `variables`.
inline Environment environment_of(const Variables& variables) {
  return [&variables](const std::string& name) {
    return variables.contains(name) ? std::optional(variables.at(name)) : std::nullopt;
  };
}

/// `KEY/DAY/REGION/SERVICE/aws4_request`
inline std::string credential_of(const net::HttpRequest& request) {
  const std::string_view header = net::find_header(request.headers, "Authorization").value_or("=,");
  return std::string(header.substr(header.find('=') + 1, header.find(',') - header.find('=') - 1));
}

/// Answers from a function, with no socket, so AWS's host names are only strings.
class FakeTransport final : public net::HttpTransport {
 public:
  struct Sent {
    net::Origin origin;
    net::HttpRequest request;
    Duration timeout;
    Time at;
  };

  explicit FakeTransport(Loop& loop) : loop_(loop) {}

  Task<net::HttpResponse> send(const net::Origin& origin, const net::HttpRequest& request, Duration timeout) override {
    sent.push_back({origin, request, timeout, loop_.now()});
    co_await Sleep(loop_, 5ms);
    co_return answer(request);
  }

  std::function<net::HttpResponse(const net::HttpRequest&)> answer;
  std::vector<Sent> sent;

 private:
  Loop& loop_;
};

}  // namespace millrace::test
