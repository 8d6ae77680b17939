#include "net/server_connection.hpp"

#include <array>
#include <ctime>

#include <fmt/core.h>
#include <sys/socket.h>

#include "base/log.hpp"
#include "base/text.hpp"
#include "net/http_head.hpp"

namespace millrace::net {
namespace {

/// How long a refused client may go on sending. Closing with input unread would reset the connection, and the
/// client might never see the refusal.
constexpr Duration linger_time = 2s;

std::string_view http_date(WallTime now) {
  thread_local std::time_t cached_second = -1;
  thread_local std::array<char, 32> text{};
  const std::time_t second = std::chrono::floor<Seconds>(now).time_since_epoch().count();
  if (std::exchange(cached_second, second) != second) {
    std::tm parts{};
    std::strftime(text.data(), text.size(), "%a, %d %b %Y %H:%M:%S GMT", gmtime_r(&second, &parts));
  }
  return text.data();
}

HttpResponse plain_response(int status, std::string_view text) {
  return {status, {{"Content-Type", "text/plain; charset=utf-8"}}, fmt::format("{}\n", text)};
}

HttpResponse report_failure(const Error& error) {
  log::error("an HTTP request failed: {}", error.describe());
  return plain_response(500, "The request failed; the server's log says why.");
}

bool may_have_body(int status) {
  return status != 204 && status != 304;
}

std::string response_head(const HttpResponse& response, WallTime now, bool keep_open) {
  HttpHead head(response.status);
  head.add_all(response.headers);
  if (!find_header(response.headers, "Date")) head.add("Date", http_date(now));
  if (may_have_body(response.status)) head.add("Content-Length", std::to_string(response.body.size()));
  if (!find_header(response.headers, "Connection")) head.add("Connection", keep_open ? "keep-alive" : "close");
  return head.finish();
}

bool has_header(const Headers& headers, std::string_view name, std::string_view value) {
  return equal_ignoring_case(find_header(headers, name).value_or(""), value);
}

}  // namespace

ServerConnection::ServerConnection(ServerContext& server, FileHandle socket)
    : server_(server), stream_(server.loop, std::move(socket)), changed_(server.loop) {
  server_.connections.insert(this);
}

ServerConnection::~ServerConnection() {
  count_arriving(0);
  server_.connections.erase(this);
}

void ServerConnection::close_if_idle() {
  if (!idle_) return;
  input_shut_ = true;
  shutdown(stream_.descriptor().get(), SHUT_RD);
}

Task<> ServerConnection::serve() {
  const bool too_many = server_.connections.size() > server_.options.max_connections;
  idle_ = true;
  if (server_.tls)
    co_await stream_.start_tls(server_.tls->accept(), server_.loop.now() + server_.options.header_timeout);
  if (too_many) {
    const HttpRequest unread;
    co_await refuse(unread, {503, fmt::format("The server has its limit of {} connections. Try again later.",
                                              server_.options.max_connections)});
    co_return;
  }
  bool open = true;
  while (open && !server_.draining) open = co_await serve_request();
}

/// Gives whether the connection stays open.
Task<bool> ServerConnection::serve_request() {
  const HttpServerOptions& options = server_.options;
  const std::string ahead = std::exchange(read_ahead_, {});
  std::string_view first = ahead;
  idle_ = true;
  if (first.empty()) first = co_await stream_.read(server_.loop.now() + options.idle_timeout);
  idle_ = false;
  if (first.empty()) co_return false;

  HttpRequest request;
  std::unique_ptr<HttpParser> parser =
      HttpParser::for_request(request, {options.max_header_bytes, options.max_body_bytes});
  parser->feed(first);
  if (parser->state() != HttpParser::State::done) {
    std::optional<Refusal> refusal = co_await read_rest(*parser, request);
    count_arriving(0);
    if (refusal) {
      request.body = std::string();
      co_await refuse(request, std::move(*refusal));
      co_return false;
    }
  }
  read_ahead_ = parser->take_rest();
  const bool reusable = parser->allows_reuse();
  const bool head_only = request.method == "HEAD";
  parser.reset();

  ++server_.stats.requests;
  std::optional<HttpResponse> response;
  Task<> handling = run_handler(request, response);
  handling.start();
  if (!response) {
    if (options.cancel_on_hangup && !input_shut_) watch_for_hangup();
    while (!response && !hung_up_) co_await changed_.wait();
    stream_.descriptor().forget(Descriptor::Direction::read);
  }
  if (!response) {
    ++server_.stats.hangups;
    co_return false;
  }
  const bool keep_open = reusable && !server_.draining && !has_header(response->headers, "Connection", "close");
  co_await reply(std::move(*response), head_only, keep_open);
  co_return keep_open;
}

Task<std::optional<ServerConnection::Refusal>> ServerConnection::read_rest(HttpParser& parser,
                                                                           const HttpRequest& request) {
  const HttpServerOptions& options = server_.options;
  try {
    Time deadline = server_.loop.now() + options.header_timeout;
    while (parser.state() == HttpParser::State::head) parser.feed(co_await stream_.read(deadline));

    deadline = server_.loop.now() + options.body_timeout;
    if (parser.needs_more() && has_header(request.headers, "Expect", "100-continue")) {
      co_await stream_.write("HTTP/1.1 100 Continue\r\n\r\n", {}, deadline);
    }
    while (parser.needs_more()) {
      count_arriving(request.body.size());
      if (server_.arriving_bytes > options.max_arriving_bytes) {
        co_return Refusal{503, "The server is receiving too much at once. Try again later."};
      }
      parser.feed(co_await stream_.read(deadline));
    }
  } catch (const Error& error) {
    if (error.type != ErrorType::timeout) throw;
  }
  co_return refusal_for(parser.state());
}

std::optional<ServerConnection::Refusal> ServerConnection::refusal_for(HttpParser::State state) const {
  const HttpServerOptions& options = server_.options;
  const auto too_slow = [](std::string_view part, Duration limit) {
    return Refusal{408, fmt::format("The request's {} did not arrive within {}.", part, format_duration(limit))};
  };
  switch (state) {
    case HttpParser::State::head: return too_slow("headers", options.header_timeout);
    case HttpParser::State::body: return too_slow("body", options.body_timeout);
    case HttpParser::State::malformed: return Refusal{400, "The request is not valid HTTP/1.1."};
    case HttpParser::State::head_too_large:
      return Refusal{431, fmt::format("The request's URL and headers are over {} bytes.", options.max_header_bytes)};
    case HttpParser::State::body_too_large:
      return Refusal{413, fmt::format("The request's body is over {} bytes.", options.max_body_bytes)};
    case HttpParser::State::done: break;
  }
  return std::nullopt;
}

void ServerConnection::count_arriving(std::size_t bytes) {
  server_.arriving_bytes = server_.arriving_bytes - arriving_bytes_ + bytes;
  arriving_bytes_ = bytes;
}

Task<> ServerConnection::run_handler(HttpRequest& request, std::optional<HttpResponse>& response) {
  try {
    response = co_await server_.handler(request);
  } catch (...) {
    response = report_failure(to_error(std::current_exception()));
  }
  changed_.notify_all();
}

void ServerConnection::watch_for_hangup() {
  stream_.descriptor().when_ready_to(Descriptor::Direction::read, [this] {
    try {
      const std::optional<std::string_view> bytes = stream_.try_read();
      hung_up_ = bytes && bytes->empty();
      read_ahead_.append(bytes.value_or(""));
    } catch (const Error&) {
      hung_up_ = true;
    }
    if (hung_up_) {
      changed_.notify_all();
    } else if (read_ahead_.size() < server_.options.max_header_bytes) {
      watch_for_hangup();
    }
  });
}

Task<> ServerConnection::reply(HttpResponse response, bool head_only, bool keep_open) {
  std::string head;
  try {
    head = response_head(response, server_.loop.wall_time(), keep_open);
  } catch (const Error& error) {
    response = report_failure(error);
    head = response_head(response, server_.loop.wall_time(), keep_open);
  }
  if (head_only || !may_have_body(response.status)) response.body.clear();
  co_await stream_.write(head, response.body, server_.loop.now() + server_.options.body_timeout);
}

Task<> ServerConnection::refuse(const HttpRequest& request, Refusal refusal) {
  ++server_.stats.refusals;
  idle_ = false;
  HttpResponse response = server_.options.refusal ? server_.options.refusal(request, refusal.status, refusal.reason)
                                                  : plain_response(refusal.status, refusal.reason);
  co_await reply(std::move(response), request.method == "HEAD", false);
  shutdown(stream_.descriptor().get(), SHUT_WR);
  const Time deadline = server_.loop.now() + linger_time;
  bool open = true;
  while (open) open = !(co_await stream_.read(deadline)).empty();
}

}  // namespace millrace::net
