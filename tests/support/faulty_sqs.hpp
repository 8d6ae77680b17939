#pragma once

#include <functional>
#include <map>

#include "base/loop.hpp"
#include "sqs/api.hpp"
#include "sqs/errors.hpp"

namespace millrace::test {

/// Puts a network, and its faults, in front of another sqs::Api.
class FaultySqs : public sqs::Api {
 public:
  enum class Action { send, receive, remove, change_visibility, get_attributes, get_url, other };
  using Fault = std::function<std::optional<Error>(Action)>;

  FaultySqs(Loop& loop, sqs::Api& inner) : loop_(loop), inner_(inner) {}

  Duration round_trip = 20ms;
  /// Added to each leg of a call, at random.
  Duration jitter{};
  /// Fails a call before it has any effect.
  Fault refuse;
  /// Fails a call after it has had its effect.
  Fault lose_reply;
  /// Fails one entry, known by its body or its receipt handle.
  std::function<std::optional<sqs::EntryFailure>(Action, const std::string&)> refuse_entry;
  /// Answers a receive at once, with nothing.
  std::function<bool()> receive_nothing;
  std::function<void(std::vector<sqs::ReceivedMessage>&)> alter_received;

  std::map<Action, int> calls;
  int all_calls() const {
    int total = 0;
    for (const auto& [action, count] : calls) total += count;
    return total;
  }

  static sqs::EntryFailure server_fault() { return {false, sqs::make_error("InternalFailure", "try again")}; }

  /// Each kind of passing fault, at that share of calls or entries.
  void fail_at_random(double share) {
    const auto strikes = [this, share] { return loop_.random().fraction() < share; };
    refuse = [strikes](Action) {
      return strikes() ? std::optional(sqs::make_error("RequestThrottled", "slow down")) : std::nullopt;
    };
    lose_reply = [strikes](Action) {
      return strikes() ? std::optional(Error(ErrorType::network, "the connection was reset")) : std::nullopt;
    };
    refuse_entry = [strikes](Action, const std::string&) {
      return strikes() ? std::optional(server_fault()) : std::nullopt;
    };
    receive_nothing = strikes;
  }

  Task<std::vector<sqs::SendOutcome>> send(std::string_view url, std::span<const sqs::OutgoingMessage> batch) override {
    return carry(Action::send, filtered(Action::send, &sqs::Api::send, url, batch));
  }
  Task<std::vector<sqs::ReceivedMessage>> receive(const sqs::ReceiveRequest& request) override {
    return carry(Action::receive, altered(request));
  }
  Task<sqs::EntryOutcomes> delete_messages(std::string_view url, std::span<const std::string> handles) override {
    return carry(Action::remove, filtered(Action::remove, &sqs::Api::delete_messages, url, handles));
  }
  Task<sqs::EntryOutcomes> change_visibility(std::string_view url,
                                             std::span<const sqs::VisibilityChange> changes) override {
    return carry(Action::change_visibility,
                 filtered(Action::change_visibility, &sqs::Api::change_visibility, url, changes));
  }
  Task<std::string> get_queue_url(std::string name) override {
    return carry(Action::get_url, inner_.get_queue_url(std::move(name)));
  }
  Task<sqs::StringMap> get_queue_attributes(std::string url, std::vector<std::string> names) override {
    return carry(Action::get_attributes, inner_.get_queue_attributes(std::move(url), std::move(names)));
  }
  Task<sqs::QueuePage> list_queues(sqs::ListQueuesRequest request) override {
    return carry(Action::other, inner_.list_queues(std::move(request)));
  }
  Task<std::string> create_queue(sqs::CreateQueueRequest request) override {
    return carry(Action::other, inner_.create_queue(std::move(request)));
  }
  Task<> purge_queue(std::string url) override { return carry(Action::other, inner_.purge_queue(std::move(url))); }
  Task<> set_queue_attributes(std::string url, sqs::StringMap attributes) override {
    return carry(Action::other, inner_.set_queue_attributes(std::move(url), std::move(attributes)));
  }
  Task<sqs::StringMap> list_queue_tags(std::string url) override {
    return carry(Action::other, inner_.list_queue_tags(std::move(url)));
  }
  Task<> tag_queue(std::string url, sqs::StringMap tags) override {
    return carry(Action::other, inner_.tag_queue(std::move(url), std::move(tags)));
  }
  Task<> untag_queue(std::string url, std::vector<std::string> keys) override {
    return carry(Action::other, inner_.untag_queue(std::move(url), std::move(keys)));
  }

 private:
  Duration leg() { return round_trip / 2 + (jitter > 0s ? loop_.random().between(0s, jitter) : 0s); }

  template <class T>
  Task<T> carry(Action action, Task<T> call) {
    ++calls[action];
    co_await Sleep(loop_, leg());
    std::optional<Error> fault = refuse ? refuse(action) : std::nullopt;
    std::optional<Result<T>> result;
    if (!fault) {
      result.emplace(co_await attempt(std::move(call)));
      if (lose_reply) fault = lose_reply(action);
    }
    co_await Sleep(loop_, leg());
    if (fault) throw Error(*fault);
    if constexpr (std::is_void_v<T>) {
      result->value();
    } else {
      co_return std::move(result->value());
    }
  }

  Task<std::vector<sqs::ReceivedMessage>> altered(const sqs::ReceiveRequest& request) {
    if (receive_nothing && receive_nothing()) co_return {};
    std::vector<sqs::ReceivedMessage> messages = co_await inner_.receive(request);
    if (alter_received) alter_received(messages);
    co_return messages;
  }

  static std::string key_of(const std::string& handle) { return handle; }
  static const std::string& key_of(const sqs::VisibilityChange& change) { return change.receipt_handle; }
  static const std::string& key_of(const sqs::OutgoingMessage& message) { return message.body; }
  static void mark(sqs::SendOutcome& outcome, sqs::EntryFailure failure) { outcome.failure = std::move(failure); }
  static void mark(std::optional<sqs::EntryFailure>& outcome, sqs::EntryFailure failure) {
    outcome = std::move(failure);
  }

  template <class Outcomes, class Entry>
  Task<Outcomes> filtered(Action action, Task<Outcomes> (sqs::Api::*call)(std::string_view, std::span<const Entry>),
                          std::string_view url, std::span<const Entry> entries) {
    if (!refuse_entry) co_return co_await (inner_.*call)(url, entries);
    Outcomes outcomes(entries.size());
    std::vector<Entry> passed;
    std::vector<std::size_t> places;
    for (std::size_t index = 0; index < entries.size(); ++index) {
      if (std::optional<sqs::EntryFailure> failure = refuse_entry(action, key_of(entries[index]))) {
        mark(outcomes[index], std::move(*failure));
      } else {
        passed.push_back(entries[index]);
        places.push_back(index);
      }
    }
    if (passed.empty()) co_return outcomes;
    Outcomes real = co_await (inner_.*call)(url, passed);
    for (std::size_t index = 0; index < places.size(); ++index) outcomes[places[index]] = std::move(real[index]);
    co_return outcomes;
  }

  Loop& loop_;
  sqs::Api& inner_;
};

}  // namespace millrace::test
