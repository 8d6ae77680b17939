#include <fmt/core.h>

#include "cli/queue/message_forms.hpp"
#include "cli/queue/output.hpp"
#include "cli/queue/session.hpp"
#include "sqs/limits.hpp"

namespace millrace::cli {
namespace {

struct ReceiveOptions : QueueOptions {
  void declare(Command& command) {
    declare_queue(command);
    command.option("--max", "N", most, "The most messages to take: 1, or with --follow no limit");
    command.option("--wait", wait, "How long to wait for a message");
    command.option("--visibility-timeout", "DURATION", visibility_timeout,
                   "How long each stays hidden, if not as the queue says");
    command.flag("--delete", remove, "Delete each message once it is written");
    command.flag("--follow", follow, "Go on waiting for messages until interrupted");
    declare_common(command);
  }

  Task<ExitStatus> run(Session& session) const {
    require_range("--max", most, 0);
    sqs::ReceiveRequest request = first_request();
    request.queue_url = co_await session.url_of(queue);
    Output output(session.loop());
    Listing listing(json ? Listing::Form::json : Listing::Form::table);
    const std::size_t limit = most > 0 ? most : (follow ? SIZE_MAX : 1);
    std::size_t count = 0;
    while (count < limit) {
      request.max_messages = std::min(limit - count, sqs::max_batch_entries);
      std::vector<admin::Found> found;
      std::vector<std::string> handles;
      for (sqs::ReceivedMessage& message : co_await session.api().receive(request)) {
        handles.push_back(remove ? std::exchange(message.receipt_handle, {}) : message.receipt_handle);
        found.push_back({.state = broker::MessageState::in_flight, .message = std::move(message)});
      }
      if (found.empty() && !follow) break;
      count += found.size();
      co_await output.write(listing.show(found, session.loop().wall_time()), remove);
      if (remove && !found.empty()) co_await delete_all(session.api(), request.queue_url, handles);
    }
    if (count == 0)
      fmt::print(stderr, "No message came from {} {}.\n", queue_name(request.queue_url), session.whereabouts());
    co_return success;
  }

  sqs::ReceiveRequest first_request() const {
    sqs::ReceiveRequest request{
        .wait_seconds = whole_seconds("--wait", follow ? sqs::max_wait_time : wait, sqs::max_wait_time),
        .attribute_names = {"All"},
        .system_attribute_names = {"All"}};
    if (visibility_timeout.empty()) return request;
    const std::optional<Duration> timeout = parse_duration(visibility_timeout);
    if (!timeout)
      throw Error(ErrorType::configuration, "--visibility-timeout is not a duration", "Write it as 30s or 5m.");
    request.visibility_timeout_seconds = whole_seconds("--visibility-timeout", *timeout, sqs::max_visibility_timeout);
    return request;
  }

  static Task<> delete_all(sqs::Api& api, std::string_view url, std::span<const std::string> handles) {
    for (const std::optional<sqs::EntryFailure>& failure : co_await api.delete_messages(url, handles)) {
      if (failure) throw Error(failure->error);
    }
  }

  int most = 0;
  Duration wait = 1s;
  std::string visibility_timeout;
  bool remove = false;
  bool follow = false;
};

}  // namespace

void add_receive_command(Command& parent) {
  add_queue_command<ReceiveOptions>(parent, "receive", "Receive messages as a consumer would");
}

}  // namespace millrace::cli
