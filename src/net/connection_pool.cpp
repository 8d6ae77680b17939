#include "net/connection_pool.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <sys/eventfd.h>

#include "net/http_head.hpp"
#include "net/http_parser.hpp"

namespace millrace::net {
namespace {

Address address_of(const Origin& origin) {
  return {origin.host, origin.port};
}

/// Whatever comes unasked, be it the end, a failure or a 408, means that the connection is over.
bool is_still_quiet(Stream& stream) {
  try {
    return !stream.try_read();
  } catch (const Error&) {
    return false;
  }
}

/// Open files are limited for the process as a whole, so one pool's idle connections can starve another.
std::set<ConnectionPool*>& all_pools() {
  thread_local std::set<ConnectionPool*> pools;
  return pools;
}

bool is_out_of_files() {
  return !FileHandle(eventfd(0, EFD_CLOEXEC)) && errno == EMFILE;
}

}  // namespace

ConnectionPool::ConnectionPool(IoLoop& loop, Origin origin, std::optional<Proxy> proxy, const TlsContext* tls,
                               HttpClient::Stats& stats)
    : loop_(loop),
      origin_(std::move(origin)),
      proxy_(std::move(proxy)),
      tls_(tls),
      stats_(stats),
      dialer_(loop, address_of(proxy_ ? proxy_->origin : origin_)) {
  all_pools().insert(this);
}

ConnectionPool::~ConnectionPool() {
  all_pools().erase(this);
}

std::unique_ptr<Stream> ConnectionPool::take_idle() {
  if (idle_.empty()) return nullptr;
  std::unique_ptr<Stream> stream = std::move(idle_.back().stream);
  idle_.pop_back();
  stream->descriptor().forget(Descriptor::Direction::read);
  return stream;
}

Task<std::unique_ptr<Stream>> ConnectionPool::take_idle_in_turn() {
  // The loop may be busy with other work, which frees nothing here.
  const Time latest = loop_.now() + 100ms;
  const Semaphore::Permit turn = co_await turns_.acquire();
  if (idle_.empty() && loop_.now() < latest) co_await Sleep(loop_, 0s);
  co_return take_idle();
}

Task<> ConnectionPool::wait_for_a_free_file(Time deadline) const {
  while (is_out_of_files()) {
    ConnectionPool& idlest = **std::ranges::max_element(all_pools(), {}, &ConnectionPool::idle_count);
    if (idlest.take_idle()) continue;
    if (loop_.now() >= deadline) throw Error(ErrorType::network, "too many open files", "Raise the limit: ulimit -n.");
    co_await Sleep(loop_, 10ms);
  }
}

Task<std::unique_ptr<Stream>> ConnectionPool::open(Time deadline) {
  co_await wait_for_a_free_file(deadline);
  std::unique_ptr<Stream> stream = co_await dialer_.dial(deadline);
  if (tls_ != nullptr) {
    if (proxy_) co_await open_tunnel(*stream, deadline);
    co_await stream->start_tls(tls_->connect_to(origin_.host, session_.get()), deadline);
    if (stream->resumed_tls_session()) ++stats_.tls_sessions_resumed;
  }
  ++stats_.connections_opened;
  co_return stream;
}

Task<> ConnectionPool::open_tunnel(Stream& stream, Time deadline) const {
  const std::string authority = to_string(address_of(origin_));
  HttpHead head("CONNECT", authority);
  head.add("Host", authority);
  if (!proxy_->authorization.empty()) head.add("Proxy-Authorization", proxy_->authorization);
  const std::string request = head.finish();
  co_await stream.write(request, {}, deadline);

  HttpResponse reply{.status = 0};
  const std::unique_ptr<HttpParser> parser = HttpParser::for_response(reply, {.header_bytes = 65'536}, true);
  while (parser->needs_more()) parser->feed(co_await stream.read(deadline));
  if (parser->state() != HttpParser::State::done || reply.status / 100 != 2) {
    throw Error(ErrorType::network, fmt::format("the proxy refused a tunnel (HTTP {})", reply.status),
                "Check HTTPS_PROXY and its user and password, or add the host to NO_PROXY.");
  }
}

void ConnectionPool::give_back(std::unique_ptr<Stream> stream) {
  watch_for_close(*stream);
  idle_.push_back({std::move(stream), loop_.now()});
}

void ConnectionPool::watch_for_close(Stream& stream) {
  stream.descriptor().when_ready_to(Descriptor::Direction::read, [this, &stream] {
    if (is_still_quiet(stream)) {
      watch_for_close(stream);
    } else {
      std::erase_if(idle_, [&stream](const Idle& idle) { return idle.stream.get() == &stream; });
    }
  });
}

void ConnectionPool::remember_session(const Stream& stream) {
  if (TlsSession session = stream.tls_session()) session_ = std::move(session);
}

void ConnectionPool::close_idle_since(Time cutoff) {
  while (!idle_.empty() && idle_.front().since <= cutoff) idle_.pop_front();
}

}  // namespace millrace::net
