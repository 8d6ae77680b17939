#include "engine/http_routes.hpp"

#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "net/url.hpp"

namespace millrace::engine {
namespace {

bool is_parameter(std::string_view segment) {
  return segment.starts_with('{') && segment.ends_with('}');
}

/// A slash at the end makes no difference.
std::vector<std::string> segments_of(std::string_view path) {
  std::vector<std::string> segments;
  for (const std::string_view segment : split(path, '/')) {
    if (segment.empty()) continue;
    const std::string decoded = net::percent_decode(segment).value_or(std::string(segment));
    segments.push_back(is_utf8(decoded) ? decoded : net::percent_encode(decoded));
  }
  return segments;
}

std::optional<HttpRoutes::Parameters> match_path(const std::vector<std::string>& pattern,
                                                 const std::vector<std::string>& path) {
  if (pattern.size() != path.size()) return std::nullopt;
  HttpRoutes::Parameters parameters;
  for (std::size_t index = 0; index < path.size(); ++index) {
    const std::string& wanted = pattern[index];
    if (is_parameter(wanted)) {
      parameters.emplace_back(wanted.substr(1, wanted.size() - 2), path[index]);
    } else if (wanted != path[index]) {
      return std::nullopt;
    }
  }
  return parameters;
}

}  // namespace

HttpRoutes::Registration HttpRoutes::add(std::string method, std::string_view path, Handler handler) {
  const auto route = routes_.insert(routes_.end(), {std::move(method), segments_of(path), std::move(handler)});
  changed_.notify_all();
  return {nullptr, [this, route](void* /*nothing*/) { routes_.erase(route); }};
}

void HttpRoutes::set_reloading(bool reloading) {
  reloading_ = reloading;
  changed_.notify_all();
}

HttpRoutes::Match HttpRoutes::find(const net::HttpRequest& request) const {
  const std::vector<std::string> path = segments_of(net::path_of(request.target));
  Match best;
  for (const Route& route : routes_) {
    std::optional<Parameters> parameters = match_path(route.segments, path);
    if (!parameters) continue;
    if (route.method != request.method) {
      best.other_methods.push_back(route.method);
    } else if (best.route == nullptr || parameters->size() < best.parameters.size()) {
      best.route = &route;
      best.parameters = std::move(*parameters);
    }
  }
  return best;
}

Task<net::HttpResponse> HttpRoutes::serve(net::HttpRequest& request) {
  Match match = find(request);
  // A match by parameter may only be standing in for a closer route that is being replaced.
  while (reloading_ && (match.route == nullptr || !match.parameters.empty())) {
    co_await changed_.wait();
    match = find(request);
  }
  if (match.route != nullptr) co_return co_await match.route->handler(request, std::move(match.parameters));
  if (match.other_methods.empty()) co_return refusal(404, "Not Found", "No pipeline listens on this path.");
  const std::string allowed = join(match.other_methods, ", ");
  net::HttpResponse response = refusal(405, "Method Not Allowed", "This path takes " + allowed + ".");
  response.headers.emplace_back("Allow", allowed);
  co_return response;
}

net::HttpResponse HttpRoutes::refusal(int status, std::string_view type, std::string_view message) {
  JsonWriter body;
  body.begin_object()
      .key("error")
      .begin_object()
      .member("type", type)
      .member("message", message)
      .end_object()
      .end_object();
  return {status, {{"Content-Type", "application/json"}}, body.take()};
}

std::string route_shape(std::string_view path) {
  std::string shape;
  for (const std::string& segment : segments_of(path)) shape += "/" + (is_parameter(segment) ? "{}" : segment);
  return shape;
}

}  // namespace millrace::engine
