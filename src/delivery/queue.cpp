#include "delivery/queue.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "delivery/batch_caller.hpp"
#include "delivery/lease.hpp"
#include "delivery/lookup.hpp"
#include "sqs/validation.hpp"

namespace millrace::delivery {
namespace {

QueueTraits read_traits(const sqs::StringMap& attributes) {
  QueueTraits traits;
  if (const auto found = attributes.find("VisibilityTimeout"); found != attributes.end()) {
    if (const std::optional<int> seconds = parse_number<int>(found->second)) {
      traits.visibility_timeout = Seconds(*seconds);
    }
  }
  if (const auto found = attributes.find("ContentBasedDeduplication"); found != attributes.end()) {
    traits.content_dedup = found->second == "true";
  }
  return traits;
}

}  // namespace

struct Queue::State {
  State(Loop& event_loop, sqs::Api& sqs_api, QueueIdentity queue)
      : loop(event_loop),
        api(sqs_api),
        identity(std::move(queue)),
        fifo(sqs::is_fifo_queue(identity.name) || sqs::is_fifo_queue(identity.url)),
        url_lookup(loop, [this] { return api.get_queue_url(identity.name); }),
        traits(loop, [this] { return fetch_traits(); }),
        sends(loop, [this](auto batch) { return call(&sqs::Api::send, batch); }),
        deletes(loop, [this](auto batch) { return call(&sqs::Api::delete_messages, batch); }),
        changes(loop, [this](auto batch) { return call(&sqs::Api::change_visibility, batch); }),
        leases(loop, identity.name,
               [this](const std::string& handle, Seconds timeout) { return change(handle, timeout); }) {}

  Task<std::string> url() {
    if (identity.url.empty()) {
      std::string found = co_await url_lookup.get();
      // Calls under way hold views of it, so it is written once.
      if (identity.url.empty()) identity.url = std::move(found);
    }
    co_return identity.url;
  }

  template <class Outcomes, class Batch>
  Task<Outcomes> call(Task<Outcomes> (sqs::Api::*action)(std::string_view, Batch), Batch batch) {
    if (identity.url.empty()) co_await url();
    co_return co_await (api.*action)(identity.url, batch);
  }

  Task<QueueTraits> fetch_traits() {
    std::vector<std::string> names{"VisibilityTimeout"};
    if (fifo) names.emplace_back("ContentBasedDeduplication");
    std::string queue_url = co_await url();
    Result<sqs::StringMap> attributes = co_await attempt(api.get_queue_attributes(std::move(queue_url), names));
    if (attributes.ok() || attributes.error().type != ErrorType::access_denied) {
      co_return read_traits(attributes.value());
    }
    if (!std::exchange(warned_of_traits, true)) {
      log::warn(
          "queue {}: sqs:GetQueueAttributes is denied, so its settings are unknown. A message held for over a second "
          "is hidden for 30s at a time, whatever the queue's visibility timeout. Grant the permission, or set "
          "`visibility_timeout` on the trigger.",
          identity.name);
    }
    co_return QueueTraits{};
  }

  /// In order for each handle, so that a renewal under way cannot overwrite what is asked for after it.
  Future<> change(std::string handle, Seconds timeout) {
    Passage passage{.order_key = handle};
    return changes.add({std::move(handle), static_cast<int>(timeout.count())}, std::move(passage));
  }

  sqs::SendRules send_rules() const {
    return {.fifo = fifo, .content_dedup = !traits.known() || traits.known()->content_dedup != false};
  }

  Loop& loop;
  sqs::Api& api;
  QueueIdentity identity;
  bool fifo;
  bool warned_of_traits = false;
  Lookup<std::string> url_lookup;
  Lookup<QueueTraits> traits;
  BatchCaller<sqs::OutgoingMessage, sqs::SendReceipt> sends;
  BatchCaller<std::string, void> deletes;
  BatchCaller<sqs::VisibilityChange, void> changes;
  LeaseKeeper leases;
};

Queue::Queue(Loop& loop, sqs::Api& api, QueueIdentity identity)
    : state_(std::make_unique<State>(loop, api, std::move(identity))) {}

Queue::~Queue() = default;

const std::string& Queue::name() const {
  return state_->identity.name;
}

bool Queue::is_fifo() const {
  return state_->fifo;
}

bool Queue::is_embedded() const {
  return state_->identity.embedded;
}

sqs::Api& Queue::api() {
  return state_->api;
}

Task<std::string> Queue::url() {
  return state_->url();
}

Task<QueueTraits> Queue::traits() {
  return state_->traits.get();
}

void Queue::forget_traits() {
  state_->traits.forget();
}

Future<sqs::SendReceipt> Queue::send(sqs::OutgoingMessage message, Order order) {
  // Refused here, it cannot fail or delay the others in its call.
  if (std::optional<Error> objection = sqs::check_message(message, state_->send_rules())) {
    Promise<sqs::SendReceipt> promise(state_->loop);
    Future<sqs::SendReceipt> refusal = promise.future();
    promise.set(std::move(*objection));
    return refusal;
  }
  Passage passage{.bytes = sqs::message_size(message.body, message.attributes)};
  if (is_fifo() && order == Order::strict) {
    passage.order_key = *message.group_id;
    passage.leads = true;
  }
  return state_->sends.add(std::move(message), std::move(passage));
}

Future<> Queue::delete_message(std::string receipt_handle) {
  state_->leases.end(receipt_handle, std::nullopt);
  return acknowledge(std::move(receipt_handle), false);
}

Future<> Queue::change_visibility(std::string receipt_handle, Seconds timeout) {
  state_->leases.end(receipt_handle, timeout);
  return state_->change(std::move(receipt_handle), timeout);
}

Future<> Queue::acknowledge(std::string receipt_handle, bool patient) {
  return state_->deletes.add(std::move(receipt_handle), {.patient = patient && !is_embedded()});
}

LeaseKeeper& Queue::leases() {
  return state_->leases;
}

}  // namespace millrace::delivery
