#pragma once

#include <functional>
#include <memory>

#include "base/loop.hpp"
#include "base/task.hpp"
#include "broker/definition.hpp"

namespace millrace::broker {

class HostedQueue;

/// Where the broker's changes go. All that changes between two waits is stored together or not at all.
class Journal : public BlockObserver {
 public:
  /// `written` survives the end of the process; `synced` a loss of power too.
  enum class Durability { written, synced };
  using Host = std::function<HostedQueue&(Definition)>;

  static std::unique_ptr<Journal> in_memory(Loop& loop);
  static std::unique_ptr<Journal> on_disk(Loop& loop, const std::string& folder);

  /// Passes each stored queue to `host`, and fills what that returns. Call it once, first.
  virtual void load(const Host& host) = 0;

  /// Sets room aside for `bytes` more, or throws. Asking before a change is made means that none has to be undone.
  virtual void claim_room(std::size_t bytes) = 0;
  virtual void definition_changed(HostedQueue& queue) = 0;
  /// Publishes the queue's new messages, once they are safe.
  virtual void messages_added(HostedQueue& queue) = 0;
  /// Ends when all changes so far are stored.
  virtual Task<> commit(Durability durability) = 0;

  /// Throws if they cannot be read.
  virtual std::shared_ptr<const std::string> contents_of(Block& block) = 0;
  virtual StoreStats stats() const = 0;
  /// Leaves the broker's URL where those who know only its folder will find it.
  virtual void announce(std::string_view /*url*/) {}
};

}  // namespace millrace::broker
