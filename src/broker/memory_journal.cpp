#include "broker/hosted_queue.hpp"
#include "broker/journal.hpp"

namespace millrace::broker {
namespace {

/// Lets other coroutines run.
class [[nodiscard]] Yield {
 public:
  explicit Yield(Loop& loop) : loop_(loop) {}

  bool await_ready() const noexcept { return false; }
  void await_suspend(std::coroutine_handle<> coroutine) {
    waiter_.coroutine = coroutine;
    loop_.schedule(waiter_);
  }
  void await_resume() const noexcept {}

 private:
  Loop& loop_;
  Waiter waiter_;
};

class MemoryJournal final : public Journal {
 public:
  explicit MemoryJournal(Loop& loop) : loop_(loop) {}

  void load(const Host& /*host*/) override {}
  void claim_room(std::size_t /*bytes*/) override {}
  void definition_changed(HostedQueue& /*queue*/) override {}
  void block_changed(Block& /*block*/) override {}
  void block_ended(Block& /*block*/, End /*end*/) override {}
  void messages_added(HostedQueue& queue) override { queue.publish(queue.messages.seal()); }
  /// A caller that loops over a large backlog must not keep the loop to itself.
  Task<> commit(Durability /*durability*/) override { co_await Yield(loop_); }
  std::shared_ptr<const std::string> contents_of(Block& block) override { return block.contents; }
  StoreStats stats() const override { return {}; }

 private:
  Loop& loop_;
};

}  // namespace

std::unique_ptr<Journal> Journal::in_memory(Loop& loop) {
  return std::make_unique<MemoryJournal>(loop);
}

}  // namespace millrace::broker
