#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "base/json_writer.hpp"
#include "delivery/queue.hpp"
#include "engine/ending.hpp"
#include "engine/file/definition.hpp"
#include "engine/message.hpp"
#include "net/http.hpp"

namespace millrace::delivery {
class Lease;
}

namespace millrace::engine {

/// A step, at one record or item: StepDefinition::number and Run::place.
struct Spot {
  bool is_inside(const Spot& container) const {
    return step.starts_with(container.step + '.') && (place + '/').starts_with(container.place + '/');
  }

  std::string step;
  std::string place;
};

/// A message that this run received from a queue, and so may delete or put off.
struct Holding {
  Placement placement;
  std::shared_ptr<delivery::Queue> queue;
  /// If a step received it: keeps it hidden until the run ends.
  std::shared_ptr<delivery::Lease> lease;
  /// The step that asked for it to be deleted once the run has succeeded.
  std::optional<Spot> delete_on_success;
};

/// What a trigger fired on: a received message, a request, a tick. All of its records share it.
class Source {
 public:
  explicit Source(WallTime fired) : fired_at(fired) {}
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// For logs. The same at each redelivery, so that FIFO sends can derive their dedup ids from it.
  virtual std::string_view id() const = 0;
  /// The trigger's members of `meta`; `pipeline`, `timestamp` and `sqs` are written for it.
  virtual void write_meta(JsonWriter& /*meta*/) const {}

  /// False if nothing is acknowledged or answered when its run succeeds.
  virtual bool awaits_success() const { return true; }

  /// Each of these is empty if there is none.
  virtual std::string_view group_id() const { return {}; }
  virtual std::string_view traceparent() const { return {}; }
  virtual std::string_view aws_trace_header() const { return {}; }
  /// Of the trigger's own messages.
  virtual std::vector<std::string> receipt_handles() const { return {}; }

  /// Nothing if the handle did not come from this run.
  virtual std::optional<Holding> holding(const std::string& receipt_handle) const {
    const auto found = received.find(receipt_handle);
    return found == received.end() ? std::nullopt : std::optional(found->second);
  }

  /// In a batch: fails the message that this element of the body came from, and that one alone.
  virtual void fail_element(std::size_t /*index*/, const Failure& failure) { throw Error(failure.error); }

  /// After `container` has failed. The run may still succeed, by a retry or an `on_error`, but the work for which the
  /// steps inside it wanted messages deleted was not done.
  void withdraw_deletes(const Spot& container) {
    const auto withdraw = [&](std::optional<Spot>& asker) {
      if (asker && asker->is_inside(container)) asker.reset();
    };
    withdraw(delete_on_success);
    for (auto& [handle, holding] : received) withdraw(holding.delete_on_success);
  }

  WallTime fired_at;
  /// What `sqs_receive` steps received, by receipt handle.
  std::unordered_map<std::string, Holding> received;
  /// A digest of their ids.
  std::string received_digest;
  /// The first step that asked for the trigger's own messages to be deleted once the run has succeeded.
  std::optional<Spot> delete_on_success;
  /// A bit for each step, by which an outage is told from a poison message: see delivery::Delivery.
  std::uint64_t steps_passed = 0;
  std::uint64_t step_failed = 0;
  /// A large `meta` as it was last built, with its `sqs`: in a loop over a batch, each item would build it again.
  std::optional<std::pair<std::optional<Message::SqsMeta>, Value>> large_meta;
  /// What a `respond` step chose.
  std::optional<net::HttpResponse> reply;
};

}  // namespace millrace::engine
