#include "admin/server/routes.hpp"
#include "admin/triage/redrive.hpp"
#include "base/digest.hpp"
#include "base/log.hpp"
#include "broker/broker.hpp"
#include "engine/deployment.hpp"
#include "sqs/limits.hpp"

namespace millrace::admin {
namespace {

/// In one call of the API.
constexpr std::size_t most_scanned_embedded = 10'000;
/// Each of them is received, which brings it closer to the dead-letter queue.
constexpr std::size_t most_sampled_on_aws = 100;
constexpr std::size_t most_shown_messages = 100;
constexpr std::size_t most_shown_bytes = std::size_t{8} << 20U;
constexpr std::size_t most_picked_messages = 1000;
constexpr broker::Position last_position = std::numeric_limits<broker::Position>::max();

/// A queue that a request names, held open for the length of the call.
struct OpenQueue {
  std::string connection;
  std::string name;
  std::shared_ptr<sqs::Api> api;
  std::unique_ptr<Inspector> inspector;
  std::string url;
};

void write_queue_row(JsonWriter& out, const QueueCount& count) {
  const broker::QueueSummary& queue = count.summary;
  out.begin_object().member("connection", count.connection).member("name", queue.name);
  out.member("visible", queue.depth.visible).member("inFlight", queue.depth.in_flight);
  out.member("delayed", queue.depth.delayed);
  if (!queue.dead_letter_queue.empty()) out.member("deadLetterQueue", queue.dead_letter_queue);
  if (count.error) write_fault(out.key("error"), *count.error);
  if (queue.oldest_age) out.member("oldestSeconds", to_seconds(*queue.oldest_age));
  if (count.connection.empty()) out.member("sent", queue.stats.sent).member("deleted", queue.stats.deleted);
  out.end_object();
}

void write_peeked(JsonWriter& out, const Found& found, bool has_position, const RecordedFailure* failure) {
  constexpr std::array<std::string_view, 3> states{"visible", "in_flight", "delayed"};
  const sqs::ReceivedMessage& message = found.message;
  out.begin_object().member("id", message.message_id).member("state", states.at(static_cast<std::size_t>(found.state)));
  if (has_position) out.member("position", found.position);
  out.member("body", message.body).key("attributes").begin_object();
  for (const auto& [name, attribute] : message.attributes) {
    out.key(name).begin_object().member("type", attribute.data_type);
    out.member("value", attribute.is_binary() ? to_base64(attribute.value) : attribute.value).end_object();
  }
  out.end_object().member("sentAt", message.system.sent_at.value_or(WallTime()).time_since_epoch().count());
  out.member("receiveCount", message.system.receive_count.value_or(0));
  if (!message.system.group_id.empty()) out.member("groupId", message.system.group_id);
  if (!source_of(message).empty()) out.member("source", source_of(message));
  if (failure != nullptr) failure->write(out.key("failure"));
  out.end_object();
}

SweepOptions scan_in(const Arguments& arguments) {
  return {.selection = {.search = arguments.optional_text("search").value_or("")},
          .from = arguments.has("from") ? arguments.number("from", 0, last_position) : 0};
}

/// Narrows a sweep to the messages that the user picked, from the first of them on.
void pick(SweepOptions& options, const std::vector<Arguments>& messages) {
  if (messages.empty() || messages.size() > most_picked_messages) {
    throw Error(ErrorType::invalid_request, fmt::format("`messages` must have 1 to {} entries", most_picked_messages));
  }
  options.from = last_position;
  for (const Arguments& message : messages) {
    options.selection.ids.insert(message.text("id"));
    options.from = std::min(options.from, message.has("position") ? message.number("position", 0, last_position) : 0);
  }
}

class QueueApi {
 public:
  explicit QueueApi(Backing backing) : backing_(std::move(backing)), subject_(backing_.subject) {}

  Task<std::string> list(const Arguments& /*none*/) {
    const std::vector<QueueCount> counts = co_await backing_.census.take();
    JsonWriter out;
    out.begin_object().member("now", subject_.loop.wall_time().time_since_epoch().count()).key("queues").begin_array();
    for (const QueueCount& count : counts) write_queue_row(out, count);
    co_return out.end_array().end_object().take();
  }

  Task<std::string> create(const Arguments& arguments) {
    const std::map<std::string, std::string> attributes = arguments.texts("attributes");
    const sqs::CreateQueueRequest request{arguments.text("name"), {attributes.begin(), attributes.end()}};
    if (subject_.deployment != nullptr) subject_.deployment->host().embedded_broker();
    co_await subject_.broker()->create_queue(request);
    log::info("console: created queue {}", request.name);
    co_return "{}";
  }

  Task<std::string> attributes(const Arguments& arguments) {
    const OpenQueue queue = co_await open(arguments);
    const sqs::StringMap attributes = co_await queue.api->get_queue_attributes(queue.url, {"All"});
    JsonWriter out;
    out.begin_object().member("url", queue.url).key("attributes").begin_object();
    for (const auto& [name, value] : attributes) out.member(name, value);
    co_return out.end_object().end_object().take();
  }

  Task<std::string> send(const Arguments& arguments) {
    sqs::OutgoingMessage message{.body = arguments.text("body"),
                                 .group_id = arguments.optional_text("groupId"),
                                 .dedup_id = arguments.optional_text("dedupId")};
    for (const auto& [name, value] : arguments.texts("attributes")) message.attributes[name] = {"String", value};
    if (arguments.has("delaySeconds")) {
      message.delay_seconds = static_cast<int>(arguments.number("delaySeconds", 0, sqs::max_delay.count()));
    }
    const OpenQueue queue = co_await open(arguments);
    const sqs::SendOutcome outcome = (co_await queue.api->send(queue.url, {&message, 1})).at(0);
    if (outcome.failure) throw Error(outcome.failure->error);
    changed(queue, fmt::format("sent message {} to", outcome.receipt.message_id));
    co_return JsonWriter().begin_object().member("messageId", outcome.receipt.message_id).end_object().take();
  }

  Task<std::string> peek(const Arguments& arguments) {
    SweepOptions options = scan_in(arguments);
    options.most_chosen = arguments.number("limit", 1, most_shown_messages);
    const bool is_embedded = arguments.object("queue").text("connection").empty();
    if (!is_embedded && backing_.read_only) throw read_only_refusal();
    options.most_scanned = is_embedded ? most_scanned_embedded : most_sampled_on_aws;
    const OpenQueue queue = co_await open(arguments);

    Sweep sweep(access_to(queue), scripts(), std::move(options));
    JsonWriter out;
    out.begin_object().key("messages").begin_array();
    std::size_t bytes = 0;
    std::optional<broker::Position> first_left_out;
    const Sweep::Action show = [&](std::span<Found> messages) -> Task<> {
      for (const Found& found : messages) {
        if (bytes > most_shown_bytes) {
          first_left_out = found.position;
          sweep.stop();
          break;
        }
        bytes += sqs::message_size(found.message.body, found.message.attributes);
        write_peeked(out, found, is_embedded, backing_.failures.find(found.message.message_id));
      }
      co_return;
    };
    co_await sweep.run(show);
    out.end_array().member("scanned", sweep.tally().scanned);
    const std::optional<broker::Position> next = first_left_out ? first_left_out : sweep.tally().next;
    if (is_embedded && next) out.member("next", *next);
    co_return out.end_object().take();
  }

  Task<std::string> move_back(const Arguments& arguments) {
    const OpenQueue queue = co_await open(arguments);
    SweepOptions options = scan_in(arguments);
    options.taking = true;
    const bool is_picked = arguments.has("messages");
    if (is_picked) pick(options, arguments.objects("messages"));
    if (!is_picked && queue.inspector) options.most_scanned = most_scanned_embedded;
    RedriveOptions route;
    if (const std::optional<std::string> name = arguments.optional_text("destination")) {
      if (*name == queue.name) throw Error(ErrorType::invalid_request, "`destination` must be another queue");
      route.destination_url = co_await queue.api->get_queue_url(address_of(queue.connection, *name));
    }

    Sweep sweep(access_to(queue), scripts(), std::move(options));
    co_await redrive(sweep, std::move(route));
    const Tally& tally = sweep.tally();
    if (tally.done > 0) changed(queue, fmt::format("redrove {} from", tally.done));
    if (tally.first_failure) {
      throw Error(
          tally.first_failure->type,
          fmt::format("{} moved, and {} could not be; {}", tally.done, tally.failed, tally.first_failure->message),
          "They are still in the queue. Choose a destination that takes them.");
    }
    JsonWriter out;
    out.begin_object().member("moved", tally.done).member("scanned", tally.scanned);
    if (!is_picked && tally.next) out.member("next", *tally.next);
    co_return out.end_object().take();
  }

  Task<std::string> purge(const Arguments& arguments) {
    const OpenQueue queue = co_await open(arguments);
    co_await queue.api->purge_queue(queue.url);
    changed(queue, "purged");
    co_return "{}";
  }

 private:
  std::optional<engine::Placement> placement_of(std::string_view connection, std::string_view name) const {
    if (subject_.deployment == nullptr) return std::nullopt;
    for (const engine::Placement& placement : subject_.deployment->runtime().file()->placements()) {
      if (!placement.is_embedded() && placement.connection->name == connection && placement.name == name) {
        return placement;
      }
    }
    return std::nullopt;
  }

  std::string address_of(std::string_view connection, const std::string& name) const {
    const std::optional<engine::Placement> placement = placement_of(connection, name);
    return placement ? placement->address : name;
  }

  Task<OpenQueue> open(const Arguments& arguments) {
    const Arguments id = arguments.object("queue");
    OpenQueue queue{.connection = id.text("connection"), .name = id.text("name")};
    if (broker::Broker* embedded = subject_.broker(); embedded != nullptr && queue.connection.empty()) {
      queue.api = {std::shared_ptr<void>(), embedded};
      queue.inspector = Inspector::of(*embedded);
    } else if (const std::optional<engine::Placement> placement = placement_of(queue.connection, queue.name)) {
      queue.api = subject_.deployment->runtime().queues().api(placement->connection);
    } else {
      throw Error(ErrorType::queue_not_found, fmt::format("the running file has no queue `{}` there", queue.name),
                  "Add it to the file, and deploy that.");
    }
    queue.url = co_await queue.api->get_queue_url(address_of(queue.connection, queue.name));
    co_return queue;
  }

  QueueAccess access_to(const OpenQueue& queue) const {
    return {subject_.loop, *queue.api, queue.inspector.get(), queue.url};
  }

  script::Runner& scripts() {
    if (subject_.deployment != nullptr) return subject_.deployment->host().scripts;
    if (!own_scripts_) own_scripts_.emplace(subject_.loop, script::Runner::Threads::none);
    return *own_scripts_;
  }

  void changed(const OpenQueue& queue, std::string_view how) {
    backing_.census.expire(queue.connection, queue.name);
    log::info("console: {} queue {}", how, queue.name);
  }

  Backing backing_;
  const Subject& subject_;
  std::optional<script::Runner> own_scripts_;
};

}  // namespace

Routes queue_routes(const Backing& backing) {
  const auto api = std::make_shared<QueueApi>(backing);
  return {{"GET /api/queues", false, answered_by(api, &QueueApi::list)},
          {"POST /api/queues/create", true, answered_by(api, &QueueApi::create)},
          {"POST /api/queues/attributes", false, answered_by(api, &QueueApi::attributes)},
          {"POST /api/queues/send", true, answered_by(api, &QueueApi::send)},
          {"POST /api/queues/peek", false, answered_by(api, &QueueApi::peek)},
          {"POST /api/queues/redrive", true, answered_by(api, &QueueApi::move_back)},
          {"POST /api/queues/purge", true, answered_by(api, &QueueApi::purge)}};
}

}  // namespace millrace::admin
