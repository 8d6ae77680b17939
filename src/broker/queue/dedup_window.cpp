#include "broker/queue/dedup_window.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "base/digest.hpp"
#include "broker/queue/bytes.hpp"

namespace millrace::broker {

struct DedupWindow::Index {
  struct Hash {
    std::size_t operator()(const Key& key) const { return key[0]; }
  };
  boost::unordered_flat_map<Key, const Entry*, Hash> by_key;
};

DedupWindow::Key DedupWindow::key_of(std::string_view group, std::string_view dedup_id) {
  // Neither id can hold a space.
  return ByteReader(sha256(std::string(group).append(" ").append(dedup_id))).fixed<Key>();
}

DedupWindow::DedupWindow() : index_(std::make_unique<Index>()) {}
DedupWindow::~DedupWindow() = default;

const DedupWindow::Entry* DedupWindow::find(const Key& key, WallTime now) const {
  const auto found = index_->by_key.find(key);
  return found != index_->by_key.end() && found->second->expires_at > now ? found->second : nullptr;
}

void DedupWindow::add(const Entry& entry) {
  restore(entry);
  ++new_entries_;
}

void DedupWindow::restore(const Entry& entry) {
  index_->by_key[entry.key] = &entries_.emplace_back(entry);
}

void DedupWindow::advance(WallTime now) {
  while (!entries_.empty() && entries_.front().expires_at <= now) {
    // If the clock was set back, a later entry may have taken the key over.
    const auto found = index_->by_key.find(entries_.front().key);
    if (found != index_->by_key.end() && found->second == &entries_.front()) index_->by_key.erase(found);
    entries_.pop_front();
    if (entries_.empty()) clear();
  }
}

void DedupWindow::clear() {
  entries_.clear();
  index_ = std::make_unique<Index>();
  new_entries_ = 0;
}

std::optional<WallTime> DedupWindow::next_expiry() const {
  return entries_.empty() ? std::nullopt : std::optional(entries_.front().expires_at);
}

std::vector<DedupWindow::Entry> DedupWindow::take_new() {
  const auto count = static_cast<std::ptrdiff_t>(std::min(std::exchange(new_entries_, 0), entries_.size()));
  return {entries_.end() - count, entries_.end()};
}

}  // namespace millrace::broker
