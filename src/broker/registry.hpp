#pragma once

#include <map>
#include <memory>

#include "broker/broker.hpp"
#include "broker/hosted_queue.hpp"

namespace millrace::broker {

/// The broker's queues by name, and the journal that keeps them.
class Registry {
 public:
  using Queues = std::map<std::string, std::shared_ptr<HostedQueue>, std::less<>>;

  Registry(Loop& loop, BrokerOptions broker_options);

  /// By URL or bare name. Throws QueueDoesNotExist.
  HostedQueue& at(std::string_view url) const;
  // These give null if there is none.
  HostedQueue* named(std::string_view name) const;
  HostedQueue* with_arn(std::string_view arn) const { return named(name_in_arn(arn)); }
  const Queues& all() const { return queues_; }

  HostedQueue& host(Definition definition);
  void remove(HostedQueue& queue);

  std::string url_of(const HostedQueue& queue) const;
  std::string arn_of(const HostedQueue& queue) const;

  Loop& loop() const { return loop_; }
  Journal& journal() const { return *journal_; }
  /// Ends when all changes so far are on disk.
  Task<> synced() const { return journal_->commit(Journal::Durability::synced); }

  BrokerOptions options;

 private:
  Loop& loop_;
  Queues queues_;
  /// After the queues, because it stores their last changes as it ends.
  std::unique_ptr<Journal> journal_;
};

Error no_such_queue();

}  // namespace millrace::broker
