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

/// A message that this run received from a queue, and so may delete or put off.
struct Holding {
  Placement placement;
  std::shared_ptr<delivery::Queue> queue;
  /// If a step received it: keeps it hidden until the run ends.
  std::shared_ptr<delivery::Lease> lease;
  bool delete_on_success = false;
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

  WallTime fired_at;
  /// What `sqs_receive` steps received, by receipt handle.
  std::unordered_map<std::string, Holding> received;
  /// The trigger's own messages are to be deleted once the run has succeeded, whatever its `auto_delete`.
  bool delete_on_success = false;
  /// A bit for each step, by which an outage is told from a poison message: see delivery::Delivery.
  std::uint64_t steps_passed = 0;
  std::uint64_t step_failed = 0;
  /// A large `meta` as it was last built, with its `sqs`: in a loop over a batch, each item would build it again.
  std::optional<std::pair<std::optional<Message::SqsMeta>, Value>> large_meta;
  /// What a `respond` step chose.
  std::optional<net::HttpResponse> reply;
};

}  // namespace millrace::engine
