#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/semaphore.hpp"
#include "net/dialer.hpp"
#include "net/proxy.hpp"

namespace millrace::net {

/// The connections to one origin.
class ConnectionPool {
 public:
  /// `tls` is null for a plain origin. It and `stats` outlive the pool.
  ConnectionPool(IoLoop& loop, Origin origin, std::optional<Proxy> proxy, const TlsContext* tls,
                 HttpClient::Stats& stats);
  ~ConnectionPool();

  /// Null if there is none, even after a turn of the loop. A busy loop has replies waiting that will free their
  /// connections, and a handshake for each caller meanwhile would only make it busier.
  Task<std::unique_ptr<Stream>> take_idle_in_turn();
  Task<std::unique_ptr<Stream>> open(Time deadline);
  void give_back(std::unique_ptr<Stream> stream);
  /// Call it after a connection's first reply: TLS 1.3 sends its tickets only after the handshake.
  void remember_session(const Stream& stream);

  void close_idle_since(Time cutoff);
  std::size_t idle_count() const { return idle_.size(); }
  /// True when it has no connection, and could be destroyed with no wait.
  bool is_unused() const { return idle_.empty() && !dialer_.is_looking_up(); }

  const Origin& origin() const { return origin_; }
  const std::optional<Proxy>& proxy() const { return proxy_; }

 private:
  struct Idle {
    std::unique_ptr<Stream> stream;
    Time since;
  };

  /// The one that was used last, so that those that are not needed grow old.
  std::unique_ptr<Stream> take_idle();
  Task<> wait_for_a_free_file(Time deadline) const;
  Task<> open_tunnel(Stream& stream, Time deadline) const;
  void watch_for_close(Stream& stream);

  IoLoop& loop_;
  Origin origin_;
  std::optional<Proxy> proxy_;
  const TlsContext* tls_;
  HttpClient::Stats& stats_;
  Dialer dialer_;
  TlsSession session_;
  std::deque<Idle> idle_;
  Semaphore turns_{loop_, 1};
};

}  // namespace millrace::net
