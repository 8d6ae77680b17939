#pragma once

#include <map>
#include <set>

#include "simulation/scenario.hpp"
#include "sqs/message.hpp"

namespace millrace::simulation {

/// The first breach of each delivery promise, by its number.
using Breaches = std::map<int, std::string>;

/// Is told all that SQS, the service and the log see, and holds it against the promises.
class Judge {
 public:
  explicit Judge(const Scenario& scenario) : scenario_(scenario), records_(scenario.orders.size()) {}

  // At SQS
  void delivered(const sqs::ReceivedMessage& message);
  void batch(std::size_t entries, std::size_t bytes);
  void stored(const sqs::OutgoingMessage& message);
  void deleting(const std::string& handle);
  void handed_back(const std::string& handle) { settled_.insert(handle); }

  /// At the service. It gives the number of the call, from 1.
  int call_began(std::size_t order);
  void call_ended(std::size_t order, bool accepted);

  void logged(std::string_view line);
  /// `handles` are those that the replica was given.
  void drained(const std::vector<std::string>& handles, Duration took, Duration grace);
  /// Of all replicas together, while there was nothing to get.
  void polled_in_vain(int polls, int allowed);
  void ended(const std::set<std::size_t>& dead_letters, std::size_t left_on_queue);

  const Breaches& breaches() const { return breaches_; }

 private:
  struct Record {
    int calls = 0;
    int running = 0;
    bool accepted = false;
    bool sent = false;
    std::string dedup_id;
  };

  void expect(bool holds, int promise, std::size_t order, std::string_view breach);

  const Scenario& scenario_;
  std::vector<Record> records_;
  std::map<std::string, std::size_t> orders_by_handle_;
  std::set<std::string> settled_;
  std::map<int, std::size_t> last_sent_by_group_;
  Breaches breaches_;
};

}  // namespace millrace::simulation
