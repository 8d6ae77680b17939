#pragma once

#include <list>
#include <map>
#include <memory>

#include "sqs/remote_client.hpp"

namespace millrace::admin {

/// What the embedded broker is called where connections are listed.
inline constexpr std::string_view embedded_connection = "embedded";

/// The SQS calls of a process since its start, through reloads. It outlives the clients that it watches.
class CallMeter {
 public:
  using Usage = sqs::RemoteClient::Stats;
  using ByConnection = std::map<std::string, Usage>;

  /// Gives the same client, whose own counts are read for as long as it lives and are then kept.
  std::shared_ptr<sqs::RemoteClient> watch(std::string connection, std::shared_ptr<sqs::RemoteClient> client);
  /// Gives a way to `broker` that counts calls as AWS would bill them. There is one broker.
  sqs::Api& in_front_of(sqs::Api& broker);

  ByConnection usage() const;
  std::uint64_t billed_requests() const;

 private:
  struct Watched {
    std::string connection;
    const Usage* usage;
  };

  std::list<Watched> watched_;
  ByConnection kept_;
  std::unique_ptr<sqs::Api> broker_;
};

/// Nothing is billed per message while there has been none.
std::optional<double> per_million_messages(std::uint64_t billed_requests, std::uint64_t messages);

}  // namespace millrace::admin
