#include "sqs/remote_client.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "aws/caller.hpp"
#include "aws/regions.hpp"
#include "base/text.hpp"
#include "sqs/billing.hpp"
#include "sqs/limits.hpp"
#include "sqs/queue_address.hpp"
#include "sqs/remote_checks.hpp"
#include "sqs/validation.hpp"
#include "sqs/wire/client.hpp"

namespace millrace::sqs {
namespace {

/// Queues can be named by messages, so there is no end to them.
constexpr std::size_t most_remembered_queues = 20'000;

Error read_json_error(net::HttpResponse& reply) {
  Error error = wire::read_error(reply.status, net::find_header(reply.headers, "x-amzn-query-error").value_or(""),
                                 std::move(reply.body));
  hide_refused_value(error);
  return error;
}

EntryOutcomes read_discreet_outcomes(std::string body, std::size_t entries) {
  EntryOutcomes outcomes = wire::read_entry_outcomes(std::move(body), entries);
  for (std::optional<EntryFailure>& failure : outcomes) {
    if (failure) hide_refused_value(failure->error);
  }
  return outcomes;
}

struct Operation {
  std::string_view action;
  /// A name, URL or ARN; empty if it is about none.
  std::string_view queue;
  std::string body;
  std::uint64_t billed_units = 1;
  /// Set for a receive.
  std::optional<Seconds> wait;
};

}  // namespace

struct RemoteClient::State {
  State(Loop& own_loop, net::HttpTransport& transport, aws::ConnectionSettings settings, Environment environment)
      : loop(own_loop), connection(loop, transport, std::move(settings), std::move(environment)) {}

  std::shared_ptr<const aws::Endpoint> endpoint_for(std::string_view queue) {
    if (const auto known = endpoints.find(queue); known != endpoints.end()) return known->second;
    const QueueAddress address = parse_queue_address(queue).value_or(QueueAddress{});
    auto endpoint = std::make_shared<const aws::Endpoint>(connection.endpoint("sqs", {address.region, address.fips}));
    if (endpoints.size() == most_remembered_queues) endpoints.clear();
    endpoints.emplace(queue, endpoint);
    return endpoint;
  }

  void count(const Operation& operation, int attempt) {
    auto calls = stats.calls.find(operation.action);
    if (calls == stats.calls.end()) calls = stats.calls.emplace(operation.action, 0).first;
    ++calls->second;
    stats.billed_units += operation.billed_units;
    if (attempt > 1) ++stats.retries;
  }

  /// Gives the reply's body.
  Task<std::string> perform(Operation operation) {
    const std::shared_ptr<const aws::Endpoint> endpoint = endpoint_for(operation.queue);
    aws::Call call{.endpoint = *endpoint,
                   .request = {.method = "POST", .target = endpoint->path + "/", .body = std::move(operation.body)},
                   .timeout = connection.settings().timeout + operation.wait.value_or(0s),
                   .retry_timeout = !operation.wait,
                   .read_error = read_json_error,
                   .on_attempt = [this, &operation](int attempt) { count(operation, attempt); }};
    net::Headers& headers = call.request.headers;
    headers.reserve(6);
    headers.emplace_back("Host", endpoint->host);
    headers.emplace_back("Content-Type", wire::json_content_type);
    headers.emplace_back("X-Amz-Target", fmt::format("{}{}", wire::target_prefix, operation.action));
    try {
      co_return (co_await connection.call(call)).body;
    } catch (Error& error) {
      if (error.type == ErrorType::queue_not_found) {
        std::erase_if(urls, [&operation](const auto& entry) { return entry.second == operation.queue; });
      }
      explain_failure(error, operation.action, operation.queue, endpoint->host);
      throw;
    }
  }

  /// It keeps what the ARN says of the region and of FIPS, unless calls would go the same way without.
  std::string url_of_arn(std::string_view arn, const QueueAddress& address) {
    const std::shared_ptr<const aws::Endpoint> endpoint = endpoint_for(arn);
    const bool needs_region = endpoint->is_custom && endpoint->region != endpoint_for("")->region;
    const std::string base =
        needs_region ? "https://" + aws::regional_host("sqs", address.region, {}) : endpoint->url();
    return fmt::format("{}/{}/{}", base, address.account, address.name);
  }

  Loop& loop;
  aws::Connection connection;
  Stats stats;
  std::map<std::string, std::shared_ptr<const aws::Endpoint>, std::less<>> endpoints;
  /// By name.
  StringMap urls;
};

RemoteClient::RemoteClient(Loop& loop, net::HttpTransport& transport, aws::ConnectionSettings settings,
                           Environment environment)
    : state_(std::make_unique<State>(loop, transport, std::move(settings), std::move(environment))) {}

RemoteClient::~RemoteClient() = default;

Task<std::vector<SendOutcome>> RemoteClient::send(std::string_view queue_url, std::span<const OutgoingMessage> batch) {
  std::string reply;
  try {
    reply = co_await state_->perform(
        {"SendMessageBatch", queue_url, wire::write_send_batch(queue_url, batch), billed_units_of(batch)});
  } catch (Error& error) {
    hide_messages(error, batch, queue_url);
    throw;
  }
  std::vector<SendOutcome> outcomes = wire::read_send_outcomes(std::move(reply), batch.size());
  for (std::size_t index = 0; index < batch.size(); ++index) {
    if (!outcomes[index].failure) continue;
    hide_refused_value(outcomes[index].failure->error);
    hide_messages(outcomes[index].failure->error, batch.subspan(index, 1), queue_url);
  }
  check_send_digests(batch, outcomes);
  co_return outcomes;
}

Task<std::vector<ReceivedMessage>> RemoteClient::receive(const ReceiveRequest& request) {
  std::optional<ReceiveRequest> repeatable;
  if (is_fifo_queue(request.queue_url) && !request.attempt_id) {
    // A retry then gets the messages of a lost reply, which would otherwise block their groups until they time out.
    repeatable.emplace(request).attempt_id = format_uuid(state_->loop.random().uuid());
  }
  // With no wait of its own it has the queue's, which may be the longest.
  const Seconds wait =
      request.wait_seconds ? std::clamp(Seconds(*request.wait_seconds), 0s, max_wait_time) : max_wait_time;
  const ReceiveRequest& sent = repeatable ? *repeatable : request;
  std::string reply = co_await state_->perform(
      {.action = "ReceiveMessage", .queue = request.queue_url, .body = wire::write_request(sent), .wait = wait});
  std::vector<ReceivedMessage> messages = wire::read_reply<wire::Messages>(std::move(reply)).messages;
  state_->stats.billed_units += billed_units_of(messages) - 1;
  state_->stats.corrupt_messages += drop_corrupt(messages, request.queue_url);
  co_return messages;
}

Task<EntryOutcomes> RemoteClient::delete_messages(std::string_view queue_url, std::span<const std::string> handles) {
  std::string reply =
      co_await state_->perform({"DeleteMessageBatch", queue_url, wire::write_delete_batch(queue_url, handles)});
  co_return read_discreet_outcomes(std::move(reply), handles.size());
}

Task<EntryOutcomes> RemoteClient::change_visibility(std::string_view queue_url,
                                                    std::span<const VisibilityChange> changes) {
  std::string reply = co_await state_->perform(
      {"ChangeMessageVisibilityBatch", queue_url, wire::write_visibility_batch(queue_url, changes)});
  co_return read_discreet_outcomes(std::move(reply), changes.size());
}

Task<std::string> RemoteClient::get_queue_url(std::string name) {
  if (const auto known = state_->urls.find(name); known != state_->urls.end()) co_return known->second;
  const QueueAddress address = parse_queue_address(name).value_or(QueueAddress{.name = name});
  if (address.form == QueueAddress::Form::url) co_return std::string(trim(name));
  if (address.form == QueueAddress::Form::arn) co_return state_->url_of_arn(name, address);

  std::string reply =
      co_await state_->perform({"GetQueueUrl", name, wire::write_request(wire::GetQueueUrl{address.name})});
  const std::string url = wire::read_reply<wire::QueueUrl>(std::move(reply)).queue_url;
  if (url.empty()) throw Error(ErrorType::corrupt_reply, "the reply to GetQueueUrl has no URL");
  if (state_->urls.size() == most_remembered_queues) state_->urls.clear();
  co_return state_->urls[name] = url;
}

Task<QueuePage> RemoteClient::list_queues(ListQueuesRequest request) {
  co_return wire::read_reply<QueuePage>(co_await state_->perform({"ListQueues", "", wire::write_request(request)}));
}

Task<std::string> RemoteClient::create_queue(CreateQueueRequest request) {
  std::string reply = co_await state_->perform({"CreateQueue", request.name, wire::write_request(request)});
  co_return wire::read_reply<wire::QueueUrl>(std::move(reply)).queue_url;
}

Task<> RemoteClient::purge_queue(std::string queue_url) {
  co_await state_->perform({"PurgeQueue", queue_url, wire::write_request(wire::QueueUrl{queue_url})});
}

Task<StringMap> RemoteClient::get_queue_attributes(std::string queue_url, std::vector<std::string> names) {
  const wire::GetQueueAttributes request{queue_url, std::move(names)};
  std::string reply = co_await state_->perform({"GetQueueAttributes", queue_url, wire::write_request(request)});
  co_return wire::read_reply<wire::QueueAttributes>(std::move(reply)).attributes;
}

Task<> RemoteClient::set_queue_attributes(std::string queue_url, StringMap attributes) {
  const wire::QueueAttributes request{queue_url, std::move(attributes)};
  co_await state_->perform({"SetQueueAttributes", queue_url, wire::write_request(request)});
}

Task<StringMap> RemoteClient::list_queue_tags(std::string queue_url) {
  std::string reply =
      co_await state_->perform({"ListQueueTags", queue_url, wire::write_request(wire::QueueUrl{queue_url})});
  co_return wire::read_reply<wire::QueueTags>(std::move(reply)).tags;
}

Task<> RemoteClient::tag_queue(std::string queue_url, StringMap tags) {
  co_await state_->perform({"TagQueue", queue_url, wire::write_request(wire::QueueTags{queue_url, std::move(tags)})});
}

Task<> RemoteClient::untag_queue(std::string queue_url, std::vector<std::string> keys) {
  co_await state_->perform(
      {"UntagQueue", queue_url, wire::write_request(wire::UntagQueue{queue_url, std::move(keys)})});
}

std::string RemoteClient::endpoint_for(std::string_view queue) {
  return state_->endpoint_for(queue)->url();
}

aws::Connection& RemoteClient::connection() {
  return state_->connection;
}

const RemoteClient::Stats& RemoteClient::stats() const {
  return state_->stats;
}

}  // namespace millrace::sqs
