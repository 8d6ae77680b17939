#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/json_writer.hpp"
#include "base/task_group.hpp"
#include "base/value.hpp"
#include "base/virtual_loop.hpp"
#include "broker/broker.hpp"
#include "broker/http/endpoint.hpp"

namespace millrace::broker {

/// A reply, and a way into its JSON.
struct Reply : net::HttpResponse {
  /// `reply.at("Messages.0.Body")`; `(none)` if there is no such member.
  std::string at(std::string_view path) const;
  std::string header(std::string_view name) const;
  /// `400 InvalidParameterValue: the text`, or `200`.
  std::string outcome() const;
};

/// Calls the endpoint as an SDK would, with no socket, on a clock that skips ahead.
/// JSON is written with `'` for `"`, and a `` ` `` for a `"` inside a string.
class Caller : public testing::Test {
 protected:
  explicit Caller(Endpoint::Options options = {}) : endpoint(loop, broker, std::move(options)) {}

  static net::HttpRequest json_request(std::string_view action, std::string_view members);
  Reply send(net::HttpRequest request);
  Reply call(std::string_view action, std::string_view members = "") { return send(json_request(action, members)); }
  /// The same, about one queue.
  Reply on(std::string_view queue, std::string_view action, std::string_view members = "");
  Reply get(std::string target, net::Headers headers = {});

  void create(std::string_view name, std::string_view attributes = "");
  /// With content-based deduplication; each body's first letter is its group.
  void fill_fifo(std::string_view name, const std::vector<std::string>& bodies);
  Reply receive(std::string_view queue, int most = 10, std::string_view members = "");
  /// `a1 a2 b1`
  static std::string bodies(const Reply& reply);
  /// `'ReceiptHandle':'...'`
  static std::string handle(const Reply& reply, int index = 0);
  std::string attribute(std::string_view queue, std::string_view name);
  static std::string arn(std::string_view queue);

  VirtualLoop loop;
  Broker broker{loop, {.strict = true}};
  Endpoint endpoint;
};

}  // namespace millrace::broker
