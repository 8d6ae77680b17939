#include "simulation/judge.hpp"

#include <utility>

#include <fmt/core.h>

#include "sqs/limits.hpp"

namespace millrace::simulation {

void Judge::expect(bool holds, int promise, std::size_t order, std::string_view breach) {
  if (!holds) breaches_.emplace(promise, fmt::format("order {} {}", order, breach));
}

void Judge::delivered(const sqs::ReceivedMessage& message) {
  const std::size_t order = order_in(message.body);
  orders_by_handle_[message.receipt_handle] = order;
  expect(records_[order].running == 0 || !scenario_.sqs_is_calm(), 2, order, "became visible while it ran");
}

void Judge::batch(std::size_t entries, std::size_t bytes) {
  if (entries > 0 && entries <= sqs::max_batch_entries && bytes <= sqs::max_batch_bytes) return;
  breaches_.emplace(5, fmt::format("a batch had {} entries and {} bytes", entries, bytes));
}

void Judge::stored(const sqs::OutgoingMessage& message) {
  const std::size_t order = order_in(message.body);
  Record& record = records_[order];
  expect(record.accepted, 1, order, "was sent on before its service had accepted it");
  const bool is_first = !std::exchange(record.sent, true);
  if (!scenario_.fifo) return;
  const int group = scenario_.orders[order].group;
  expect(message.group_id == std::to_string(group), 3, order, "lost its group");
  if (!is_first) return expect(message.dedup_id == record.dedup_id, 3, order, "was sent again with another dedup id");
  record.dedup_id = message.dedup_id.value_or("");
  expect(std::exchange(last_sent_by_group_[group], order) <= order, 3, order,
         "was sent after a later one of its group");
}

void Judge::deleting(const std::string& handle) {
  const std::size_t order = orders_by_handle_.at(handle);
  settled_.insert(handle);
  expect(records_[order].sent || scenario_.orders[order].kind == Order::Kind::filtered, 1, order,
         "was deleted before its send was stored");
}

int Judge::call_began(std::size_t order) {
  for (std::size_t other = 0; other < records_.size() && scenario_.fifo && scenario_.sqs_is_calm(); ++other) {
    const bool same_group = scenario_.orders[other].group == scenario_.orders[order].group;
    expect(!same_group || records_[other].running == 0, 3, order, "ran beside another of its group");
  }
  ++records_[order].running;
  return ++records_[order].calls;
}

void Judge::call_ended(std::size_t order, bool accepted) {
  --records_[order].running;
  records_[order].accepted |= accepted;
}

void Judge::logged(std::string_view line) {
  if (line.contains(secret)) breaches_.emplace(7, fmt::format("the log has: {:.200}", line));
}

void Judge::drained(const std::vector<std::string>& handles, Duration took, Duration grace) {
  if (took > grace) breaches_.emplace(6, "a drain outlasted its grace");
  if (!scenario_.is_calm()) return;
  for (const std::string& handle : handles) {
    const std::size_t order = orders_by_handle_.at(handle);
    // Those behind a failed FIFO message are put off, and a failed one waits out its timeout.
    expect(settled_.contains(handle) || scenario_.orders[order].may_fail(), 6, order,
           "was neither deleted nor handed back by a drain");
  }
}

void Judge::polled_in_vain(int polls, int allowed) {
  if (polls > allowed) breaches_.emplace(4, fmt::format("{} polls were made where {} would do", polls, allowed));
}

void Judge::ended(const std::set<std::size_t>& dead_letters, std::size_t left_on_queue) {
  if (left_on_queue > 0) breaches_.emplace(4, fmt::format("{} messages were never finished", left_on_queue));
  for (std::size_t order = 0; order < records_.size(); ++order) {
    const Order& plan = scenario_.orders[order];
    const Record& record = records_[order];
    const bool is_dead = dead_letters.contains(order);
    if (plan.kind == Order::Kind::poison || plan.kind == Order::Kind::undecodable) {
      expect(is_dead && !record.sent, 1, order, "always fails, but did not end as a dead letter");
    } else if (plan.kind == Order::Kind::good) {
      expect(record.sent || is_dead, 1, order, "was lost");
      expect(!is_dead || !scenario_.is_calm(), 1, order, "is good, but was dead-lettered");
      expect(record.calls <= plan.refusals + 1 || !scenario_.is_calm(), 2, order, "ran again for no reason");
    }
  }
}

}  // namespace millrace::simulation
