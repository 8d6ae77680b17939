#pragma once

#include <functional>
#include <span>

#include "base/backoff.hpp"
#include "base/task_group.hpp"
#include "delivery/batcher.hpp"
#include "sqs/requests.hpp"

namespace millrace::delivery {

/// Makes the calls of one batch action, and gives each entry its own result. A Reply of `void` is for the actions
/// that only say which entries failed.
template <class Request, class Reply>
class BatchCaller {
 public:
  using Outcome = std::conditional_t<std::is_void_v<Reply>, std::optional<sqs::EntryFailure>, sqs::SendOutcome>;
  using Call = std::function<Task<std::vector<Outcome>>(std::span<const Request>)>;

  BatchCaller(Loop& loop, Call call)
      : loop_(loop), call_(std::move(call)), timer_(loop, [this] { depart(); }), calls_(loop) {}

  Future<Reply> add(Request request, Passage passage) {
    Promise<Reply> promise(loop_);
    Future<Reply> result = promise.future();
    const Time now = loop_.now();
    Entry entry{.item = {std::move(request), std::move(promise)}};
    entry.passage = std::move(passage);
    batcher_.add(std::move(entry), now);
    schedule(now);
    return result;
  }

 private:
  struct Item {
    bool abandoned() const { return promise.abandoned(); }

    Request request;
    Promise<Reply> promise;
  };
  using Entry = Batcher<Item>::Entry;

  static constexpr int most_failures = 8;
  static constexpr Backoff backoff{50ms, 2s};
  /// The Api has retried a failed call already. Deletes and visibility changes are harmless to repeat and have nobody
  /// else to do so; a send's failure goes to its pipeline.
  static constexpr bool repeats_calls = std::is_void_v<Reply>;

  void schedule(Time now) {
    if (const std::optional<Time> due = batcher_.due(now)) timer_.start_by(*due);
  }

  void depart() {
    const Time now = loop_.now();
    for (std::vector<Entry> batch = batcher_.take(now); !batch.empty(); batch = batcher_.take(now)) {
      calls_.spawn(call(std::move(batch), now));
    }
    schedule(now);
  }

  Task<> call(std::vector<Entry> batch, Time left) {
    std::vector<Request> requests;
    requests.reserve(batch.size());
    for (Entry& entry : batch) requests.push_back(std::move(entry.item.request));
    Result<std::vector<Outcome>> outcomes = co_await attempt(call_(requests));

    const Time now = loop_.now();
    batcher_.call_ended(now - left);
    for (std::size_t index = 0; index < batch.size(); ++index) {
      batch[index].item.request = std::move(requests[index]);
      if (outcomes.ok()) {
        conclude(batch[index], outcomes.value().at(index), now);
      } else if (batch.size() > 1 && may_blame_an_entry(outcomes.error())) {
        batch[index].passage.alone = true;
        batcher_.retry(std::move(batch[index]), now);
      } else {
        fail(batch[index], outcomes.error(), repeats_calls && outcomes.error().is_outage(), now);
      }
    }
    schedule(now);
  }

  static bool may_blame_an_entry(const Error& error) {
    using enum ErrorType;
    return error.type == invalid_request || error.type == invalid_message || error.type == message_too_large ||
           error.type == invalid_receipt_handle;
  }

  void conclude(Entry& entry, Outcome& outcome, Time now) {
    if constexpr (std::is_void_v<Reply>) {
      if (outcome) return refused(entry, *outcome, now);
      entry.item.promise.set({});
    } else {
      if (outcome.failure) return refused(entry, *outcome.failure, now);
      entry.item.promise.set(std::move(outcome.receipt));
    }
    batcher_.finish(entry, now);
  }

  void refused(Entry& entry, const sqs::EntryFailure& failure, Time now) {
    fail(entry, failure.error, !failure.sender_fault || failure.error.is_outage(), now);
  }

  void fail(Entry& entry, const Error& error, bool worth_retrying, Time now) {
    if (worth_retrying && ++entry.failures < most_failures) {
      const Time when = now + backoff.jittered(entry.failures, loop_.random());
      return batcher_.retry(std::move(entry), when);
    }
    entry.item.promise.set(error);
    batcher_.give_up(entry, now);
  }

  Loop& loop_;
  Call call_;
  Batcher<Item> batcher_;
  Timer timer_;
  TaskGroup calls_;
};

}  // namespace millrace::delivery
