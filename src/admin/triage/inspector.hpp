#pragma once

#include <memory>
#include <span>

#include "base/task.hpp"
#include "broker/requests.hpp"

namespace millrace::broker {
class Broker;
}
namespace millrace::sqs {
class RemoteClient;
}

namespace millrace::admin {

/// What the embedded broker can do beyond SQS: see Broker's `peek`, `remove_peeked`, `redrive_peeked` and `send_many`.
class Inspector {
 public:
  using Positions = std::vector<broker::Position>;

  /// For a broker in this process, which outlives it.
  static std::unique_ptr<Inspector> of(broker::Broker& broker);
  /// Null unless the endpoint that serves `queue_url` is Millrace's broker. The client outlives it.
  static Task<std::unique_ptr<Inspector>> behind(sqs::RemoteClient& client, std::string queue_url);
  virtual ~Inspector() = default;

  virtual Task<broker::PeekPage> peek(broker::PeekRequest request) = 0;
  virtual Task<std::size_t> remove(std::string queue_url, Positions positions) = 0;
  virtual Task<std::size_t> move(std::string queue_url, Positions positions, std::string destination_url) = 0;
  virtual Task<std::vector<sqs::SendOutcome>> send(std::string_view queue_url,
                                                   std::span<const sqs::OutgoingMessage> messages) = 0;
};

}  // namespace millrace::admin
