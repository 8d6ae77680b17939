#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <boost/intrusive/list_hook.hpp>
#include <boost/intrusive/set_hook.hpp>

#include "base/time.hpp"
#include "broker/requests.hpp"

namespace millrace::broker {

// Messages carry their own links, so that a change of state allocates nothing and a backlog costs little memory.
using SetHook = boost::intrusive::set_member_hook<boost::intrusive::optimize_size<true>,
                                                  boost::intrusive::link_mode<boost::intrusive::normal_link>>;
using ListHook = boost::intrusive::list_member_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

using QueueId = std::uint64_t;
using RowId = std::int64_t;

/// Stands for a time that has not come.
inline constexpr WallTime not_yet{};

struct Block;
struct Group;

/// The part of a message that changes, and is stored.
struct Progress {
  /// Retention runs from here.
  WallTime retained_from;
  WallTime visible_at;
  /// Of the latest delivery by this queue.
  WallTime received_at = not_yet;
  WallTime first_received_at = not_yet;
  std::uint32_t receive_count = 0;
  /// Of the message's Content within its block's `contents`.
  std::uint32_t offset = 0;
};

struct Message : Progress {
  /// A pending message has been added, but is not yet on disk.
  enum class State : std::uint8_t { pending, visible, in_flight, delayed, gone };

  bool hidden() const { return state == State::in_flight || state == State::delayed; }

  Position position = 0;
  Block* block = nullptr;
  Group* group = nullptr;
  SetHook in_group;
  SetHook in_hidden;
  State state = State::pending;
  /// Its visibility was changed during the current delivery.
  bool retimed = false;
};

/// Messages that reached one queue together. They are stored, cached and freed as one.
struct Block {
  static constexpr std::size_t most_messages = 32;
  /// One large message or batch may exceed it.
  static constexpr std::size_t most_bytes = std::size_t{64} << 10U;

  QueueId queue_id = 0;
  /// At consecutive positions. They stay in place once published, and those that are gone keep their slots.
  std::vector<Message> messages;
  /// Each message's Content. Null while it is only on disk.
  std::shared_ptr<std::string> contents;
  /// No later than the `retained_from` of any message left.
  WallTime oldest;
  std::uint32_t left = 0;
  SetHook by_age;

  // These are the store's.
  RowId row = 0;
  ListHook in_changed;
  ListHook in_cache;
};

/// Told of what must be stored.
class BlockObserver {
 public:
  /// `deleted`: the removal of its last message must be stored. `discarded`: a purge or an expiry, which a restart
  /// would repeat, so its room can be freed at leisure.
  enum class End { deleted, discarded };

  virtual ~BlockObserver() = default;
  virtual void block_changed(Block& block) = 0;
  /// It is about to be destroyed.
  virtual void block_ended(Block& block, End end) = 0;
};

}  // namespace millrace::broker
