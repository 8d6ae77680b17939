#include "net/http_client.hpp"

#include <limits>
#include <map>

#include <fmt/core.h>

#include "base/text.hpp"
#include "net/connection_pool.hpp"
#include "net/http_head.hpp"
#include "net/http_parser.hpp"
#include "net/url.hpp"

namespace millrace::net {
namespace {

constexpr std::size_t max_reply_header_bytes = std::size_t{256} << 10U;

std::string request_head(const ConnectionPool& pool, const HttpRequest& request) {
  // With TLS the proxy only carries a tunnel, and sees none of this.
  const bool to_proxy = pool.proxy() && !pool.origin().tls;
  HttpHead head(request.method, to_proxy ? to_string(pool.origin()) + request.target : request.target);
  if (!find_header(request.headers, "Host")) head.add("Host", host_header(pool.origin()));
  if (!find_header(request.headers, "User-Agent")) head.add("User-Agent", "millrace/" MILLRACE_VERSION);
  if (to_proxy && !pool.proxy()->authorization.empty()) head.add("Proxy-Authorization", pool.proxy()->authorization);
  head.add_all(request.headers);
  if (!request.body.empty() || request.method == "POST" || request.method == "PUT" || request.method == "PATCH") {
    head.add("Content-Length", std::to_string(request.body.size()));
  }
  return head.finish();
}

/// One request and its reply. It holds the connection until the reply has ended, and closes it if dropped sooner.
class Exchange final : public HttpDownload {
 public:
  Exchange(Loop& loop, std::shared_ptr<ConnectionPool> pool, Duration timeout, std::size_t max_body_bytes)
      : loop_(loop), pool_(std::move(pool)), timeout_(timeout), max_body_bytes_(max_body_bytes) {}

  /// Sends the request, and reads the reply's head, or all of the reply.
  Task<> begin(const HttpRequest& request, bool whole) {
    const std::string head = request_head(*pool_, request);
    const Time deadline = loop_.now() + timeout_;
    head_only_ = request.method == "HEAD";
    stream_ = co_await pool_->take_idle_in_turn();
    while (true) {
      reused_ = stream_ != nullptr;
      try {
        if (!reused_) stream_ = co_await pool_->open(deadline);
        co_await send(head, request.body, deadline);
        expect_reply();
        while (whole ? parser_->needs_more() : parser_->state() == HttpParser::State::head) {
          take(co_await stream_->read(deadline));
        }
        co_return;
      } catch (const Error& error) {
        // A server may close an idle connection just as it is used again.
        if (!reused_ || heard_ || error.type != ErrorType::network) throw explained(error);
        stream_.reset();
      }
    }
  }

  const HttpResponse& head() const override { return response_; }

  Task<std::string> read() override {
    const Time deadline = loop_.now() + timeout_;
    try {
      while (response_.body.empty() && parser_->state() != HttpParser::State::done) {
        throw_if_failed();
        take(co_await stream_->read(deadline));
      }
    } catch (const Error& error) {
      throw explained(error);
    }
    co_return std::exchange(response_.body, {});
  }

  HttpResponse take_response() { return std::move(response_); }

 private:
  Task<> send(std::string_view head, std::string_view body, Time deadline) {
    try {
      co_await stream_->write(head, body, deadline);
    } catch (const Error& error) {
      // A server that refuses a body early has left a reply that says why. If not, the read fails too.
      if (error.type != ErrorType::network) throw;
      cut_off_ = true;
    }
  }

  void expect_reply() {
    response_ = {};
    parser_ = HttpParser::for_response(response_, {max_reply_header_bytes, max_body_bytes_}, head_only_);
  }

  void take(std::string_view bytes) {
    parser_->feed(bytes);
    if (bytes.empty() && parser_->state() != HttpParser::State::done) {
      throw Error(ErrorType::network, heard_ ? "the connection was closed in the middle of the reply"
                                             : "the connection was closed with no reply");
    }
    heard_ = true;
    while (parser_->state() == HttpParser::State::done && response_.status < 200) {
      const std::string rest = parser_->take_rest();
      expect_reply();
      if (!rest.empty()) parser_->feed(rest);
    }
    throw_if_failed();
    if (parser_->state() == HttpParser::State::done) release();
  }

  void throw_if_failed() const {
    switch (parser_->state()) {
      case HttpParser::State::malformed:
        throw Error(ErrorType::network, "the reply is not valid HTTP",
                    "Check the port, and whether it needs https://.");
      case HttpParser::State::head_too_large:
        throw Error(ErrorType::limit, fmt::format("the reply's headers are over {} bytes", max_reply_header_bytes));
      case HttpParser::State::body_too_large:
        throw Error(ErrorType::limit, fmt::format("the reply is over {} bytes", max_body_bytes_),
                    "Ask for less at once.");
      default: return;
    }
  }

  void release() {
    if (!reused_) pool_->remember_session(*stream_);
    if (parser_->allows_reuse() && !cut_off_ && parser_->take_rest().empty()) pool_->give_back(std::move(stream_));
    stream_.reset();
  }

  Error explained(Error error) const {
    const std::string route = pool_->proxy() ? " through the proxy " + to_string(pool_->proxy()->origin) : "";
    if (error.type == ErrorType::timeout) {
      const std::string limit = format_duration(std::chrono::ceil<std::chrono::milliseconds>(timeout_));
      error.message = stream_ ? "no reply within " + limit : fmt::format("{} ({})", error.message, limit);
    }
    error.message = fmt::format("{}{}: {}", to_string(pool_->origin()), route, error.message);
    return error;
  }

  Loop& loop_;
  std::shared_ptr<ConnectionPool> pool_;
  Duration timeout_;
  std::size_t max_body_bytes_;
  std::unique_ptr<Stream> stream_;
  HttpResponse response_;
  std::unique_ptr<HttpParser> parser_;
  bool head_only_ = false;
  bool reused_ = false;
  bool heard_ = false;
  bool cut_off_ = false;
};

}  // namespace

HttpClientOptions HttpClientOptions::from(const Environment& environment) {
  const auto in_either_case = [&environment](const std::string& name) {
    const std::string lower = environment(name).value_or("");
    return lower.empty() ? environment(to_upper(name)).value_or("") : lower;
  };
  return {.ca_bundle = environment("SSL_CERT_FILE").value_or(""),
          .https_proxy = in_either_case("https_proxy"),
          .http_proxy = in_either_case("http_proxy"),
          .no_proxy = in_either_case("no_proxy")};
}

struct HttpClient::State {
  State(IoLoop& io_loop, HttpClientOptions given)
      : loop(io_loop), options(std::move(given)), proxies(options), sweeper(loop, [this] { sweep(); }) {}

  std::shared_ptr<ConnectionPool> pool_for(const Origin& origin) {
    if (const auto known = pools.find(origin); known != pools.end()) return known->second;
    if (origin.tls && !tls) tls = TlsContext::for_client(options.ca_bundle);
    auto pool =
        std::make_shared<ConnectionPool>(loop, origin, proxies.proxy_for(origin), origin.tls ? &*tls : nullptr, stats);
    pools.emplace(origin, pool);
    if (!sweeper.running()) sweeper.start(options.idle_timeout / 4);
    return pool;
  }

  void sweep() {
    for (const auto& [origin, pool] : pools) pool->close_idle_since(loop.now() - options.idle_timeout);
    std::erase_if(pools, [](const auto& entry) { return entry.second.use_count() == 1 && entry.second->is_unused(); });
    if (!pools.empty()) sweeper.start(options.idle_timeout / 4);
  }

  IoLoop& loop;
  HttpClientOptions options;
  ProxyRules proxies;
  Stats stats;
  std::optional<TlsContext> tls;
  std::map<Origin, std::shared_ptr<ConnectionPool>> pools;
  Timer sweeper;
};

HttpClient::HttpClient(IoLoop& loop, HttpClientOptions options)
    : state_(std::make_unique<State>(loop, std::move(options))) {}

HttpClient::~HttpClient() = default;

Task<HttpResponse> HttpClient::send(const Origin& origin, const HttpRequest& request, Duration timeout) {
  Exchange exchange(state_->loop, state_->pool_for(origin), timeout, state_->options.max_reply_bytes);
  co_await exchange.begin(request, true);
  co_return exchange.take_response();
}

Task<std::unique_ptr<HttpDownload>> HttpClient::download(const Origin& origin, const HttpRequest& request,
                                                         Duration timeout) {
  auto exchange = std::make_unique<Exchange>(state_->loop, state_->pool_for(origin), timeout,
                                             std::numeric_limits<std::size_t>::max());
  co_await exchange->begin(request, false);
  co_return exchange;
}

HttpClient::Stats HttpClient::stats() const {
  Stats stats = state_->stats;
  for (const auto& [origin, pool] : state_->pools) stats.idle_connections += pool->idle_count();
  return stats;
}

}  // namespace millrace::net
