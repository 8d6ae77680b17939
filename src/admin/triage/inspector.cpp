#include "admin/triage/inspector.hpp"

#include "aws/caller.hpp"
#include "aws/regions.hpp"
#include "broker/broker.hpp"
#include "broker/http/inspection.hpp"
#include "net/url.hpp"
#include "sqs/remote_client.hpp"
#include "sqs/wire/client.hpp"

namespace millrace::admin {
namespace {

class LocalInspector final : public Inspector {
 public:
  explicit LocalInspector(broker::Broker& broker) : broker_(broker) {}

  Task<broker::PeekPage> peek(broker::PeekRequest request) override { co_return broker_.peek(request); }
  Task<std::size_t> remove(std::string queue_url, Positions positions) override {
    return broker_.remove_peeked(std::move(queue_url), std::move(positions));
  }
  Task<std::size_t> move(std::string queue_url, Positions positions, std::string destination_url) override {
    return broker_.redrive_peeked(std::move(queue_url), std::move(positions), std::move(destination_url));
  }
  Task<std::vector<sqs::SendOutcome>> send(std::string_view queue_url,
                                           std::span<const sqs::OutgoingMessage> messages) override {
    return broker_.send_many(queue_url, messages);
  }

 private:
  broker::Broker& broker_;
};

Error read_broker_error(net::HttpResponse& reply) {
  return sqs::wire::read_error(reply.status, "", std::move(reply.body));
}

/// Other emulators answer an unknown action in all sorts of ways, and none of them is worth a second try.
Error read_as_unknown_action(net::HttpResponse& /*reply*/) {
  return {ErrorType::not_found, "the endpoint is not Millrace's broker"};
}

class RemoteInspector final : public Inspector {
 public:
  RemoteInspector(aws::Connection& connection, aws::Endpoint endpoint)
      : connection_(connection), endpoint_(std::move(endpoint)) {}

  Task<bool> is_understood() {
    try {
      std::string reply = co_await call(broker::hello_action, "{}", read_as_unknown_action);
      co_return sqs::wire::read_reply<broker::InspectionVersion>(std::move(reply)).number ==
          broker::InspectionVersion::current;
    } catch (const Error& error) {
      if (error.type != ErrorType::not_found && error.type != ErrorType::corrupt_reply) throw;
      co_return false;
    }
  }

  Task<broker::PeekPage> peek(broker::PeekRequest request) override {
    std::string reply = co_await call(broker::peek_action, sqs::wire::write_request(request), read_broker_error);
    co_return sqs::wire::read_reply<broker::PeekPage>(std::move(reply));
  }
  Task<std::size_t> remove(std::string queue_url, Positions positions) override {
    return take(broker::remove_action, {std::move(queue_url), std::move(positions)});
  }
  Task<std::size_t> move(std::string queue_url, Positions positions, std::string destination_url) override {
    return take(broker::move_action, {std::move(queue_url), std::move(positions), std::move(destination_url)});
  }
  Task<std::vector<sqs::SendOutcome>> send(std::string_view queue_url,
                                           std::span<const sqs::OutgoingMessage> messages) override {
    std::string reply =
        co_await call(broker::send_action, sqs::wire::write_send_batch(queue_url, messages), read_broker_error);
    co_return sqs::wire::read_send_outcomes(std::move(reply), messages.size());
  }

 private:
  Task<std::size_t> take(std::string_view action, broker::PeekedPositions request) {
    std::string reply = co_await call(action, sqs::wire::write_request(request), read_broker_error);
    co_return sqs::wire::read_reply<broker::TakenCount>(std::move(reply)).count;
  }

  /// Each action is safe to repeat, since a position is never used twice and FIFO sends have dedup ids.
  Task<std::string> call(std::string_view action, std::string body, Error (*read_error)(net::HttpResponse&)) {
    aws::Call call{.endpoint = endpoint_,
                   .request = {.method = "POST", .target = endpoint_.path + "/", .body = std::move(body)},
                   .timeout = connection_.settings().timeout,
                   .read_error = read_error};
    call.request.headers = {{"Host", endpoint_.host},
                            {"Content-Type", std::string(sqs::wire::json_content_type)},
                            {"X-Amz-Target", std::string(sqs::wire::target_prefix).append(action)}};
    net::HttpResponse reply = co_await connection_.call(call);
    co_return std::move(reply.body);
  }

  aws::Connection& connection_;
  aws::Endpoint endpoint_;
};

}  // namespace

std::unique_ptr<Inspector> Inspector::of(broker::Broker& broker) {
  return std::make_unique<LocalInspector>(broker);
}

Task<std::unique_ptr<Inspector>> Inspector::behind(sqs::RemoteClient& client, std::string queue_url) {
  if (!aws::read_host(net::parse_url(client.endpoint_for(queue_url)).origin.host).service.empty()) co_return nullptr;
  auto inspector = std::make_unique<RemoteInspector>(client.connection(), client.connection().endpoint("sqs", {}));
  const bool understood = co_await inspector->is_understood();
  co_return understood ? std::move(inspector) : nullptr;
}

}  // namespace millrace::admin
