#pragma once

#include "simulation/judge.hpp"
#include "support/faulty_sqs.hpp"

namespace millrace::simulation {

/// Stands right before the broker, and tells the judge what really happens there.
class Witness final : public test::FaultySqs {
 public:
  Witness(Loop& loop, sqs::Api& broker, Judge& judge) : FaultySqs(loop, broker), broker_(broker), judge_(judge) {}

  Task<std::vector<sqs::SendOutcome>> send(std::string_view url, std::span<const sqs::OutgoingMessage> batch) override;
  Task<std::vector<sqs::ReceivedMessage>> receive(const sqs::ReceiveRequest& request) override;
  Task<sqs::EntryOutcomes> delete_messages(std::string_view url, std::span<const std::string> handles) override;
  Task<sqs::EntryOutcomes> change_visibility(std::string_view url,
                                             std::span<const sqs::VisibilityChange> changes) override;

  /// Says whether a message that was just received becomes visible again, as on a standard queue it may.
  std::function<bool()> duplicates = [] { return false; };

 private:
  sqs::Api& broker_;
  Judge& judge_;
};

/// A fault planted in a replica on purpose, to show that the judge would notice it.
enum class Plant {
  none,
  deletes_on_receipt,
  takes_a_failed_send_for_confirmed,
  never_renews,
  reorders,
  makes_up_dedup_ids,
  polls_eagerly,
  overfills_batches,
  never_hands_back,
  logs_bodies,
};

/// One replica's way to SQS.
class Link final : public test::FaultySqs {
 public:
  Link(Loop& loop, sqs::Api& sqs, Plant plant) : FaultySqs(loop, sqs), random_(loop.random()), plant_(plant) {}

  Task<std::vector<sqs::SendOutcome>> send(std::string_view url, std::span<const sqs::OutgoingMessage> batch) override;
  Task<std::vector<sqs::ReceivedMessage>> receive(const sqs::ReceiveRequest& request) override;
  Task<sqs::EntryOutcomes> change_visibility(std::string_view url,
                                             std::span<const sqs::VisibilityChange> changes) override;

  /// Those that reached the replica.
  std::vector<std::string> handles;

 private:
  Random& random_;
  Plant plant_;
};

}  // namespace millrace::simulation
