#pragma once

#include <algorithm>
#include <deque>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/time.hpp"
#include "sqs/limits.hpp"

namespace millrace::delivery {

/// How an entry may travel.
struct Passage {
  std::size_t bytes = 0;
  /// Entries with the same key leave one at a time, in order, each once the one before it is finished.
  std::string order_key;
  /// If it does not arrive, those behind it do not leave: they are dropped, which cancels them.
  bool leads = false;
  /// Nothing waits for it, so it may wait longer for company.
  bool patient = false;
  /// It shares its call with no other.
  bool alone = false;
};

/// Decides which entries share a call, and when it leaves: at once if it is full or the line is idle, and otherwise
/// after a small part of a round trip. An Item says by `abandoned()` that it need not leave any more.
template <class Item>
class Batcher {
 public:
  static constexpr std::size_t most_calls = 512;
  static constexpr Duration longest_linger = 10ms;
  static constexpr Duration patience = 50ms;

  struct Entry {
    Item item;
    Passage passage;
    int failures = 0;
    Time leave_by;
  };

  void add(Entry entry, Time now) {
    if (!entry.passage.order_key.empty()) {
      const auto [line, first] = behind_.try_emplace(entry.passage.order_key);
      if (!first) return line->second.push_back(std::move(entry));
    }
    admit(std::move(entry), now);
  }

  /// When `take` next has something to do.
  std::optional<Time> due(Time now) const {
    if (calls_ >= most_calls) return std::nullopt;
    const Time next = std::min(ready_due(now), retries_.empty() ? Time::max() : retries_.begin()->first);
    return next == Time::max() ? std::nullopt : std::optional(next);
  }

  /// The entries of one call, or none. Report its end with `call_ended`, then `retry`, `finish` or `give_up` each
  /// entry.
  std::vector<Entry> take(Time now) {
    while (!retries_.empty() && retries_.begin()->first <= now) {
      ready_.push_front(std::move(retries_.extract(retries_.begin()).mapped()));
    }
    std::vector<Entry> batch;
    while (batch.empty() && calls_ < most_calls && ready_due(now) <= now) fill(batch, now);
    if (!batch.empty()) {
      ++calls_;
      last_departure_ = now;
    }
    return batch;
  }

  void call_ended(Duration took) {
    --calls_;
    linger_ += (std::min(took / 4, longest_linger) - linger_) / 4;
  }

  /// The entry keeps its place before others with its key.
  void retry(Entry entry, Time when) { retries_.emplace(when, std::move(entry)); }

  void finish(const Entry& entry, Time now) {
    if (entry.passage.order_key.empty()) return;
    const auto line = behind_.find(entry.passage.order_key);
    if (line->second.empty()) {
      behind_.erase(line);
    } else {
      admit(std::move(line->second.front()), now);
      line->second.pop_front();
    }
  }

  void give_up(const Entry& entry, Time now) {
    if (entry.passage.leads) behind_.at(entry.passage.order_key).clear();
    finish(entry, now);
  }

 private:
  void admit(Entry entry, Time now) {
    if (entry.passage.patient) {
      entry.leave_by = now < last_departure_ + patience ? now + patience : now;
    } else {
      entry.leave_by = calls_ > 0 ? now + linger_ : now;
    }
    ready_.push_back(std::move(entry));
  }

  Time ready_due(Time now) const {
    if (ready_.size() >= sqs::max_batch_entries) return now;
    Time earliest = Time::max();
    std::size_t bytes = 0;
    for (const Entry& entry : ready_) {
      bytes += entry.passage.bytes;
      earliest = std::min(earliest, bytes >= sqs::max_batch_bytes ? now : entry.leave_by);
    }
    return earliest;
  }

  void fill(std::vector<Entry>& batch, Time now) {
    batch.reserve(std::min(ready_.size(), sqs::max_batch_entries));
    std::size_t bytes = 0;
    while (!ready_.empty() && batch.size() < sqs::max_batch_entries) {
      Entry& next = ready_.front();
      if (next.item.abandoned()) {
        give_up(next, now);
      } else {
        bytes += next.passage.bytes;
        if (!batch.empty() && (bytes > sqs::max_batch_bytes || next.passage.alone || batch[0].passage.alone)) return;
        batch.push_back(std::move(next));
      }
      ready_.pop_front();
    }
  }

  std::deque<Entry> ready_;
  std::multimap<Time, Entry> retries_;
  /// Has a key for as long as an entry with that key is unfinished.
  std::unordered_map<std::string, std::list<Entry>> behind_;
  std::size_t calls_ = 0;
  Duration linger_{};
  Time last_departure_ = Time::min();
};

}  // namespace millrace::delivery
