#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "base/random.hpp"
#include "broker/requests.hpp"

namespace millrace::broker {

/// The dedup ids that a FIFO queue has taken in the last five minutes.
class DedupWindow {
 public:
  /// A digest, so that an entry's size does not depend on the ids'.
  using Key = std::array<std::uint64_t, 2>;

  struct Entry {
    Key key;
    Uuid message_id;
    Position position;
    WallTime expires_at;
  };

  /// `group` is empty where the scope is the whole queue.
  static Key key_of(std::string_view group, std::string_view dedup_id);

  DedupWindow();
  ~DedupWindow();

  const Entry* find(const Key& key, WallTime now) const;
  void add(const Entry& entry);
  /// Adds one that is stored already.
  void restore(const Entry& entry);
  /// Frees the entries that have run out.
  void advance(WallTime now);
  void clear();

  std::optional<WallTime> next_expiry() const;
  /// Those added since the last call.
  std::vector<Entry> take_new();

 private:
  struct Index;

  std::deque<Entry> entries_;
  std::unique_ptr<Index> index_;
  std::size_t new_entries_ = 0;
};

}  // namespace millrace::broker
