#pragma once

#include <boost/intrusive/list.hpp>

#include "broker/queue/block.hpp"

namespace millrace::broker {

/// Bounds the memory that blocks' contents take, by dropping the oldest of those that are on disk.
class ContentCache {
 public:
  /// Its contents are being written, and must stay until `release_held`.
  void hold(Block& block) { enter(held_, block); }
  void release_held() {
    droppable_.splice(droppable_.end(), held_);
    trim();
  }

  /// Its contents were just read from the disk.
  void add(Block& block) {
    trim();
    enter(droppable_, block);
  }

  void remove(Block& block) {
    if (!block.in_cache.is_linked()) return;
    block.in_cache.unlink();
    bytes_ -= block.contents->capacity();
    block.contents.reset();
  }

 private:
  using Blocks = boost::intrusive::list<Block, boost::intrusive::member_hook<Block, ListHook, &Block::in_cache>,
                                        boost::intrusive::constant_time_size<false>>;
  static constexpr std::size_t most_bytes = std::size_t{24} << 20U;

  void enter(Blocks& list, Block& block) {
    list.push_back(block);
    bytes_ += block.contents->capacity();
  }

  void trim() {
    while (bytes_ > most_bytes && !droppable_.empty()) remove(droppable_.front());
  }

  Blocks held_;
  Blocks droppable_;
  std::size_t bytes_ = 0;
};

}  // namespace millrace::broker
