#pragma once

#include <span>

#include "admin/triage/inspector.hpp"
#include "base/loop.hpp"
#include "sqs/api.hpp"

namespace millrace::admin {

/// A message that a scan came upon. Only the embedded broker gives it a position, a hidden state or a failure.
using Found = broker::PeekedMessage;

/// A queue, and the means to reach it, which outlive whatever is given this.
struct QueueAccess {
  std::string name() const { return url.substr(url.rfind('/') + 1); }

  Loop& loop;
  sqs::Api& api;
  /// Null unless the queue is on the embedded broker.
  Inspector* inspector = nullptr;
  std::string url;
};

/// From the result of GetQueueAttributes.
broker::Depth depth_in(const sqs::StringMap& attributes);
Inspector::Positions positions_of(std::span<const Found> messages);

/// One pass over the messages that a queue holds at the start. With an Inspector it changes nothing. Without, it
/// receives them, and keeps them hidden until `finish`, so that each comes only once.
class Scan {
 public:
  /// The most that can be kept hidden: SQS allows about 120,000 in flight.
  static constexpr std::size_t most_held = 100'000;

  /// `from` is an earlier scan's `resume_at`.
  static Task<std::unique_ptr<Scan>> start(QueueAccess queue, broker::Position from);
  virtual ~Scan() = default;

  /// How many there were at the start.
  std::size_t total() const { return total_; }
  /// At most `most`, and none at the end.
  virtual Task<std::vector<Found>> next(std::size_t most) = 0;
  virtual Task<> remove(std::span<const Found> messages) = 0;
  /// Hands back what it received and did not remove.
  virtual Task<> finish() { co_return; }

  /// Where the next message is, if there is one and the queue has positions.
  virtual std::optional<broker::Position> resume_at() const { return std::nullopt; }
  /// After the end: about how many lay behind those that it held, out of its reach.
  virtual std::size_t unreached() const { return 0; }

 protected:
  explicit Scan(std::size_t total) : total_(total) {}

 private:
  std::size_t total_;
};

}  // namespace millrace::admin
