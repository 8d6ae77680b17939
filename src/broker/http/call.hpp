#pragma once

#include "broker/http/replies.hpp"
#include "net/url.hpp"
#include "sqs/wire/shapes.hpp"

namespace millrace::broker {

/// One request as an action sees it, whichever protocol it came in.
class Call {
 public:
  /// Throws if the request has a form that cannot be read.
  Call(net::HttpRequest& request, const Replies& replies, bool tls);

  /// Empty if the request names none.
  std::string_view action() const { return action_; }
  bool is_query_at_a_queue() const { return replies_.is_query() && path_ != "/"; }
  std::optional<std::string_view> header(std::string_view name) const;

  /// Call it once. Where the shape has a queue's URL, the request's path stands in for a missing one.
  template <class Request>
  Request read() {
    Request request;
    read_into(sqs::wire::filling(request));
    if constexpr (requires { request.queue_url; }) complete(request.queue_url);
    return request;
  }

  template <class Result>
  net::HttpResponse reply(const Result& result) const {
    return replies_.success(action_, sqs::wire::showing(result));
  }
  net::HttpResponse reply() const { return replies_.success(action_, nullptr); }

  /// Some SDKs dial a queue's URL, so it must name the host by which this caller reached us.
  std::string for_caller(std::string queue_url) const;

 private:
  void add_form(std::string_view text);
  void read_into(const sqs::wire::Description& description);
  void complete(std::string& queue_url) const;

  net::HttpRequest& request_;
  const Replies& replies_;
  bool tls_;
  std::string_view path_;
  net::FormFields form_;
  std::string_view action_;
};

}  // namespace millrace::broker
