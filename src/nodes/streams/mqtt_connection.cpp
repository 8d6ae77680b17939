#include "nodes/streams/mqtt_connection.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <span>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <openssl/ssl.h>
#include <unistd.h>

#include "base/text.hpp"

namespace millrace::nodes {
namespace {

constexpr Duration connect_timeout = 15s;
/// How many unacknowledged messages the broker may send, and so the most that can share their calls to SQS.
constexpr int receive_maximum = 1000;
constexpr std::size_t most_bytes_received = std::size_t{8} << 20U;

const char* or_null(const std::string& text) {
  return text.empty() ? nullptr : text.c_str();
}

std::string as_clause(std::string_view sentence) {
  if (sentence.ends_with('.')) sentence.remove_suffix(1);
  return to_lower(sentence.substr(0, 1)).append(sentence.substr(1));
}

MqttPublication publication_of(const mosquitto_message& message, const mosquitto_property* properties) {
  MqttPublication publication{.topic = message.topic, .qos = message.qos, .retained = message.retain};
  if (message.payloadlen > 0) publication.payload.assign(static_cast<const char*>(message.payload), message.payloadlen);
  for (bool skip_first = false;; skip_first = true) {
    char* name = nullptr;
    char* value = nullptr;
    properties = mosquitto_property_read_string_pair(properties, MQTT_PROP_USER_PROPERTY, &name, &value, skip_first);
    if (properties == nullptr) return publication;
    publication.properties.emplace_back(name != nullptr ? name : "", value != nullptr ? value : "");
    std::free(name);
    std::free(value);
  }
}

}  // namespace

bool is_mqtt_filter(const std::string& topic) {
  return !topic.empty() && mosquitto_sub_topic_check(topic.c_str()) == MOSQ_ERR_SUCCESS;
}

struct MqttConnection::Client {
  explicit Client(MqttOptions chosen) : options(std::move(chosen)) {
    [[maybe_unused]] static const int initialised = mosquitto_lib_init();
    handle.reset(mosquitto_new(options.client_id.c_str(), false, this));
    if (!handle) throw Error(ErrorType::configuration, "`client_id` cannot be used", "Use letters, digits and `-`.");
    mosquitto_threaded_set(get(), true);
    mosquitto_int_option(get(), MOSQ_OPT_PROTOCOL_VERSION, options.version_5 ? MQTT_PROTOCOL_V5 : MQTT_PROTOCOL_V311);
    mosquitto_int_option(get(), MOSQ_OPT_RECEIVE_MAXIMUM, receive_maximum);
    mosquitto_int_option(get(), MOSQ_OPT_TCP_NODELAY, 1);
    mosquitto_username_pw_set(get(), or_null(options.username), or_null(options.password));
    if (options.tls) use_tls(*options.tls);
    set_callbacks();
  }

  static Client& of(void* self) { return *static_cast<Client*>(self); }
  mosquitto* get() const { return handle.get(); }

  void use_tls(const TlsFiles& files) const {
    const char* system_authorities = files.ca_file.empty() ? "/etc/ssl/certs" : nullptr;
    mosquitto_int_option(get(), MOSQ_OPT_TLS_USE_OS_CERTS, files.ca_file.empty() ? 1 : 0);
    const auto no_passphrase = [](char*, int, int, void*) { return 0; };
    if (mosquitto_tls_set(get(), or_null(files.ca_file), system_authorities, or_null(files.cert_file),
                          or_null(files.key_file), no_passphrase) != MOSQ_ERR_SUCCESS) {
      throw Error(ErrorType::configuration, "a file under `tls` cannot be read",
                  "Check the paths and the files' permissions.");
    }
  }

  void set_callbacks() const {
    mosquitto_connect_callback_set(get(), [](mosquitto*, void* self, int code) { of(self).on_connected(code); });
    mosquitto_subscribe_callback_set(get(), [](mosquitto*, void* self, int, int count, const int* granted) {
      of(self).on_subscribed(std::span(granted, count));
    });
    mosquitto_message_v5_callback_set(
        get(), [](mosquitto*, void* self, const mosquitto_message* message, const mosquitto_property* properties) {
          of(self).received.push_back(publication_of(*message, properties));
        });
    mosquitto_log_callback_set(get(), [](mosquitto*, void* self, int level, const char* text) {
      if (level == MOSQ_LOG_ERR && of(self).library_error.empty()) of(self).library_error = text;
    });
  }

  /// Blocks.
  void connect() {
    mosquitto_property* properties = nullptr;
    if (options.version_5) {
      mosquitto_property_add_int32(&properties, MQTT_PROP_SESSION_EXPIRY_INTERVAL, options.session_expiry.count());
    }
    note(mosquitto_connect_bind_v5(get(), options.broker.host.c_str(), options.broker.port,
                                   static_cast<int>(options.keep_alive.count()), nullptr, properties));
    mosquitto_property_free_all(&properties);
    dialled = true;
  }

  void on_connected(int code) {
    if (code != 0) {
      const char* reason = code < MQTT_RC_UNSPECIFIED ? mosquitto_connack_string(code) : mosquitto_reason_string(code);
      fail(ErrorType::auth, "it refused the connection: " + as_clause(reason),
           "Check `username`, `password` and `client_id`. For a broker without MQTT 5, set `protocol: 3.1.1`.");
      return;
    }
    std::vector<char*> topics;
    topics.reserve(options.topics.size());
    for (std::string& topic : options.topics) topics.push_back(topic.data());
    note(mosquitto_subscribe_multiple(get(), nullptr, static_cast<int>(topics.size()), topics.data(), 1,
                                      MQTT_SUB_OPT_SEND_RETAIN_NEW, nullptr));
  }

  void on_subscribed(std::span<const int> granted) {
    subscribed = std::ranges::all_of(granted, [](int qos) { return qos == 1; });
    if (subscribed) return;
    fail(ErrorType::access_denied, "it did not grant the subscription at QoS 1",
         "Allow this client to subscribe to `topic` at QoS 1.");
  }

  /// Takes what a libmosquitto call returned.
  void note(int code) {
    if (code == MOSQ_ERR_SUCCESS) return;
    const std::string reason = as_clause(mosquitto_strerror(code));
    if (options.tls && !library_error.empty()) {
      fail(ErrorType::tls, library_error,
           "Check the files under `tls`, that the port takes TLS, and that the certificate names the `broker`.");
    } else {
      fail(ErrorType::network, reason,
           "Check `broker`, whether its port needs `tls`, and that no other client has this `client_id`.");
    }
  }

  void fail(ErrorType type, std::string_view problem, std::string fix) {
    if (!failure)
      failure.emplace(type, fmt::format("MQTT broker {}: {}", to_string(options.broker), problem), std::move(fix));
  }

  void throw_if_failed() const {
    if (failure) throw Error(*failure);
  }

  MqttOptions options;
  std::string library_error;
  std::optional<Error> failure;
  std::vector<MqttPublication> received;
  bool subscribed = false;
  /// Until then, all of this belongs to the thread that connects.
  std::atomic<bool> dialled = false;
  std::unique_ptr<mosquitto, decltype(&mosquitto_destroy)> handle{nullptr, mosquitto_destroy};
};

MqttConnection::MqttConnection(net::IoLoop& loop, const MqttOptions& options)
    : loop_(loop), client_(std::make_shared<Client>(options)), ready_(loop), pinging_(loop, [this] { ping(); }) {}

MqttConnection::~MqttConnection() = default;

bool MqttConnection::is_subscribed() const {
  return client_->subscribed;
}

Task<> MqttConnection::connect() {
  // The call cannot be interrupted, so nothing ever joins its thread.
  std::thread([client = client_] { client->connect(); }).detach();
  for (Duration pause = 1ms; !client_->dialled; pause = std::min<Duration>(2 * pause, 200ms))
    co_await Sleep(loop_, pause);
  client_->throw_if_failed();
  net::FileHandle copy(fcntl(mosquitto_socket(client_->get()), F_DUPFD_CLOEXEC, 0));
  if (!copy) throw Error(ErrorType::network, "cannot watch the MQTT socket: " + net::describe_errno(errno));
  socket_.emplace(loop_, std::move(copy));
  subscribe_by_ = loop_.now() + connect_timeout;
  ping();
}

/// libmosquitto's own ping would wait behind the acknowledgements that are held back. The broker would then drop the
/// connection during a long run, and deliver the same messages again for ever.
void MqttConnection::ping() {
  pinging_.start(Duration(client_->options.keep_alive) / 2);
  if (write_unfinished_ || !client_->subscribed || client_->failure) return;
  constexpr std::array<unsigned char, 2> packet{CMD_PINGREQ, 0};
  // A connection that is broken shows at the next read.
  if (auto* tls = static_cast<SSL*>(mosquitto_ssl_get(client_->get()))) {
    SSL_write(tls, packet.data(), packet.size());
  } else {
    std::ignore = ::write(socket_->get(), packet.data(), packet.size());
  }
}

Task<std::vector<MqttPublication>> MqttConnection::receive(std::size_t most) {
  client_->throw_if_failed();
  const bool was_subscribed = client_->subscribed;
  client_->note(mosquitto_loop_write(client_->get(), 1));
  write_unfinished_ = mosquitto_want_write(client_->get());
  read(most);
  if (client_->received.empty()) {
    // Only now: a ping cannot overtake the acknowledgements that are held back.
    client_->note(mosquitto_loop_misc(client_->get()));
    if (!client_->subscribed && loop_.now() > subscribe_by_) {
      client_->fail(ErrorType::timeout, "it does not answer",
                    "Check that `broker` is an MQTT port, and whether it needs `tls`.");
    }
    client_->throw_if_failed();
    if (client_->subscribed == was_subscribed) co_await wait_for_socket(true);
  }
  co_return std::exchange(client_->received, {});
}

void MqttConnection::read(std::size_t most) {
  std::vector<MqttPublication>& received = client_->received;
  for (std::size_t bytes = 0; !client_->failure && received.size() < most && bytes < most_bytes_received;) {
    const std::size_t before = received.size();
    errno = 0;
    const int code = mosquitto_loop_read(client_->get(), 1);
    const bool would_block = errno == EAGAIN;
    client_->note(code);
    if (received.size() > before) {
      bytes += received.back().payload.size();
    } else if (would_block || mosquitto_want_write(client_->get())) {
      return;
    }
  }
}

Task<> MqttConnection::close() {
  const Time deadline = loop_.now() + 2s;
  pinging_.cancel();
  mosquitto_disconnect(client_->get());
  while (mosquitto_loop_write(client_->get(), 1) == MOSQ_ERR_SUCCESS && mosquitto_socket(client_->get()) >= 0 &&
         loop_.now() < deadline) {
    co_await wait_for_socket(false);
  }
  // Closing with input unread would reset the connection, and the broker might not see the acknowledgements.
  std::array<char, 4096> unwanted{};
  while (loop_.now() < deadline) {
    const ssize_t size = ::read(socket_->get(), unwanted.data(), unwanted.size());
    if (size == 0 || (size < 0 && errno != EAGAIN)) break;
    if (size < 0) co_await wait_for_socket(true);
  }
}

Task<> MqttConnection::wait_for_socket(bool reading) {
  using Direction = net::Descriptor::Direction;
  const auto wake = [this] { ready_.notify_all(); };
  if (reading) socket_->when_ready_to(Direction::read, wake);
  Timer timer(loop_, wake);
  // A socket is nearly always ready for writing, also while a TLS handshake waits to read, so writes are retried by the
  // clock.
  timer.start(mosquitto_want_write(client_->get()) ? 5ms : 1s);
  co_await ready_.wait();
}

}  // namespace millrace::nodes
