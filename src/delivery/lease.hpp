#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include <boost/intrusive/list.hpp>

#include "delivery/lease_clock.hpp"
#include "delivery/queue.hpp"

namespace millrace::delivery {

/// Keeps a message that has just been received hidden for as long as it lives, or until the message is deleted or its
/// visibility is changed through the Queue, which outlives it.
class Lease : public boost::intrusive::list_base_hook<> {
 public:
  enum class Status { held, deleted, rescheduled, lost };

  /// `timeout` is the visibility timeout of the receive, if that is known.
  Lease(Queue& queue, std::string receipt_handle, std::optional<Seconds> timeout);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  const std::string& receipt_handle() const { return receipt_handle_; }
  Status status() const { return status_; }
  const LeaseClock& clock() const { return clock_; }
  /// A delete is under way, so a renewal may find the message gone.
  void expect_deletion() { deletion_expected_ = true; }

 private:
  friend class LeaseKeeper;

  LeaseKeeper& keeper_;
  std::string receipt_handle_;
  LeaseClock clock_;
  Status status_ = Status::held;
  bool deletion_expected_ = false;
  /// Destroying it withdraws a renewal that has not left.
  std::optional<Task<>> renewal_;
};

/// Renews the leases of one queue.
class LeaseKeeper {
 public:
  using ChangeVisibility = std::function<Future<>(const std::string& receipt_handle, Seconds timeout)>;

  LeaseKeeper(Loop& loop, std::string queue_name, ChangeVisibility change);

  /// The message is being deleted, or with `hidden_for`, its visibility is being set.
  void end(std::string_view receipt_handle, std::optional<Seconds> hidden_for);
  /// Warns the first time, and suspends renewals for a while.
  void note_denial();

 private:
  friend class Lease;

  void add(Lease& lease);
  void remove(const Lease& lease);
  void index_recent();
  void sweep();
  Task<> renew(Lease& lease);
  void renewal_failed(Lease& lease, const Error& error);

  Loop& loop_;
  std::string queue_name_;
  ChangeVisibility change_;
  /// Most leases end before anyone looks for one, so they wait here to be put in `leases_`.
  boost::intrusive::list<Lease> recent_;
  std::unordered_multimap<std::string_view, Lease*> leases_;
  std::optional<Time> denied_until_;
  /// Most leases end long before their first renewal, so one look at all of them is cheaper than keeping them sorted.
  Timer sweep_timer_;
};

}  // namespace millrace::delivery
