#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/signal.hpp"
#include "base/task.hpp"
#include "net/address.hpp"
#include "net/descriptor.hpp"
#include "nodes/streams/tls_files.hpp"

namespace millrace::nodes {

struct MqttOptions {
  net::Address broker;
  std::vector<std::string> topics;
  std::string client_id;
  std::string username;
  std::string password;
  std::optional<TlsFiles> tls;
  /// Or else 3.1.1.
  bool version_5 = true;
  Seconds keep_alive{};
  Seconds session_expiry{};
};

struct MqttPublication {
  std::string topic;
  std::string payload;
  int qos = 0;
  bool retained = false;
  std::vector<std::pair<std::string, std::string>> properties;
};

bool is_mqtt_filter(const std::string& topic);

/// One connection of a lasting session, subscribed at QoS 1. Once a call has thrown, make another.
///
/// libmosquitto acknowledges a message as it reads it, but in threaded mode it only queues what it has to send. This
/// class lets it write only when the caller has finished with all that was read, and that holds the acknowledgements
/// back. Destroying it sends nothing, so the broker delivers the unfinished messages again.
class MqttConnection {
 public:
  /// Throws if the options or the files that they name are unusable.
  MqttConnection(net::IoLoop& loop, const MqttOptions& options);
  ~MqttConnection();

  Task<> connect();
  /// Acknowledges all that it gave before, then gives up to `most` messages; none if it has waited a second, or has
  /// just subscribed.
  Task<std::vector<MqttPublication>> receive(std::size_t most);
  /// Acknowledges all that it gave, and says goodbye.
  Task<> close();
  bool is_subscribed() const;

 private:
  struct Client;

  void read(std::size_t most);
  void ping();
  Task<> wait_for_socket(bool reading);

  net::IoLoop& loop_;
  /// Shared with the thread that connects.
  std::shared_ptr<Client> client_;
  std::optional<net::Descriptor> socket_;
  Signal ready_;
  Time subscribe_by_;
  /// The last write may have stopped inside a packet.
  bool write_unfinished_ = true;
  Timer pinging_;
};

}  // namespace millrace::nodes
