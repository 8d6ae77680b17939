#pragma once

#include <functional>
#include <list>
#include <memory>

#include "base/signal.hpp"
#include "base/task.hpp"
#include "net/http.hpp"

namespace millrace::engine {

/// Hands each request to the `http` trigger whose method and path it matches.
class HttpRoutes {
 public:
  /// The values of a path's `{name}` parts, decoded.
  using Parameters = std::vector<std::pair<std::string, std::string>>;
  using Handler = std::function<Task<net::HttpResponse>(net::HttpRequest&, Parameters)>;
  /// The route is served for as long as this lives.
  using Registration = std::shared_ptr<void>;

  explicit HttpRoutes(Loop& loop) : changed_(loop) {}

  [[nodiscard]] Registration add(std::string method, std::string_view path, Handler handler);
  Task<net::HttpResponse> serve(net::HttpRequest& request);

  /// While pipelines are being replaced, a request with no route waits for its new one.
  void set_reloading(bool reloading);

  /// `{"error": {"type": ..., "message": ...}}`
  static net::HttpResponse refusal(int status, std::string_view type, std::string_view message);

 private:
  struct Route {
    std::string method;
    std::vector<std::string> segments;
    Handler handler;
  };

  struct Match {
    const Route* route = nullptr;
    Parameters parameters;
    /// Of the routes whose path alone matches.
    std::vector<std::string_view> other_methods;
  };

  Match find(const net::HttpRequest& request) const;

  std::list<Route> routes_;
  bool reloading_ = false;
  Signal changed_;
};

/// The same for two paths that would match the same requests.
std::string route_shape(std::string_view path);

}  // namespace millrace::engine
