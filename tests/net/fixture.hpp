#pragma once

#include <functional>
#include <memory>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/task_group.hpp"
#include "net/child_process.hpp"
#include "net/http_client.hpp"
#include "net/http_server.hpp"
#include "net/socket.hpp"
#include "support/failure.hpp"
#include "support/temp_folder.hpp"

namespace millrace::net {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

/// Longer than anything takes that is meant to succeed.
inline constexpr Duration patience = 30s;

inline Task<HttpResponse> echo(HttpRequest& request) {
  co_return HttpResponse{200, {{"X-Target", request.target}}, std::move(request.body)};
}

/// Reads until `ending` has come, or to the end of the stream if it is empty.
inline Task<std::string> read_until(Stream& stream, std::string_view ending = {}) {
  std::string text;
  while (ending.empty() || !text.contains(ending)) {
    const std::string_view bytes = co_await stream.read(stream.descriptor().loop().now() + patience);
    if (bytes.empty()) break;
    text += bytes;
  }
  co_return text;
}

inline Task<> say(Stream& stream, std::string text) {
  co_await stream.write(text, {}, Time::max());
}

/// A server that follows a script for each connection, and so can misbehave.
class ScriptedServer {
 public:
  ScriptedServer(IoLoop& loop, std::function<Task<>(Stream&)> script)
      : listener_(loop, listen_on({})), script_(std::move(script)), tasks_(loop) {
    tasks_.spawn(accept_all());
  }

  Origin origin() const { return {false, "127.0.0.1", local_port(listener_.get())}; }

 private:
  Task<> accept_all() {
    while (true) {
      co_await listener_.ready_to(Descriptor::Direction::read);
      FileHandle socket(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
      if (socket) tasks_.spawn(serve(std::move(socket)));
    }
  }

  Task<> serve(FileHandle socket) {
    Stream stream(listener_.loop(), std::move(socket));
    co_await attempt(script_(stream));
  }

  Descriptor listener_;
  std::function<Task<>(Stream&)> script_;
  TaskGroup tasks_;
};

class NetTest : public testing::Test {
 protected:
  template <class T>
  T run(Task<T> task) {
    return block_on(loop, std::move(task));
  }

  template <class T>
  Error failure(Task<T> task) {
    return test::failure_of([&] { run(std::move(task)); });
  }

  void run_until(const std::function<bool()>& condition) {
    bool late = false;
    Timer timer(loop, [&late] { late = true; });
    timer.start(patience);
    loop.run_until([&] { return late || condition(); });
    ASSERT_FALSE(late);
  }

  std::unique_ptr<Stream> connect(const Origin& origin) {
    return run(connect_to(loop, look_up({origin.host, origin.port}).front(), loop.now() + patience));
  }

  /// Options for a server with a new, self-signed certificate, whose file is also its CA bundle.
  HttpServerOptions with_certificate(const std::string& names) {
    HttpServerOptions options{.tls_certificate = folder.path() / (secret_token() + ".pem"),
                              .tls_key = folder.path() / (secret_token() + ".key")};
    ChildProcess openssl(
        loop, {.command = {"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc",
                           "-subj", "/CN=test", "-addext", "subjectAltName=" + names, "-out", options.tls_certificate,
                           "-keyout", options.tls_key},
               .capture_errors = true});
    EXPECT_TRUE(run(openssl.wait()).ok()) << openssl.errors();
    return options;
  }

  IoLoop loop;
  test::TempFolder folder;
};

}  // namespace millrace::net
