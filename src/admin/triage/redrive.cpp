#include "admin/triage/redrive.hpp"

#include <fmt/core.h>

#include "admin/triage/outbox.hpp"
#include "sqs/validation.hpp"

namespace millrace::admin {
namespace {

sqs::OutgoingMessage resent(sqs::ReceivedMessage message) {
  sqs::OutgoingMessage outgoing{.body = std::move(message.body), .attributes = std::move(message.attributes)};
  if (!message.system.group_id.empty()) outgoing.group_id = std::move(message.system.group_id);
  if (!message.system.trace_header.empty()) {
    outgoing.system_attributes["AWSTraceHeader"] = {"String", std::move(message.system.trace_header)};
  }
  return outgoing;
}

class Redriver {
 public:
  Redriver(Sweep& sweep, RedriveOptions options)
      : sweep_(sweep), source_(sweep.queue()), options_(std::move(options)) {}

  Task<> move(std::span<Found> messages) {
    // By the ARN that they came from; all under one empty key if the destination is given.
    std::map<std::string, std::vector<Found>> routes;
    for (Found& found : messages) {
      const std::string arn = options_.destination_url ? "" : found.message.system.dead_letter_source_arn;
      if (options_.destination_url || !arn.empty()) {
        routes[arn].push_back(std::move(found));
      } else {
        sweep_.count_failure(found, {ErrorType::invalid_request, "it does not say which queue it came from",
                                     "Name the destination (--to QUEUE)."});
      }
    }
    for (auto& route : routes) {
      const std::string url = co_await destination_for(route.first, route.second.front());
      if (options_.dry_run) {
        sweep_.count_done(route.second.size());
        co_await options_.dry_run(route.second);
      } else if (can_move_atomically(url)) {
        sweep_.count_done(co_await source_.inspector->move(source_.url, positions_of(route.second), url));
      } else {
        co_await send_then_remove(url, route.second);
      }
    }
  }

 private:
  Task<std::string> destination_for(const std::string& arn, const Found& example) {
    if (options_.destination_url) co_return *options_.destination_url;
    const std::string name(source_of(example.message));
    std::string address = source_.inspector != nullptr ? name : arn;
    try {
      co_return co_await source_.api.get_queue_url(std::move(address));
    } catch (const Error& error) {
      if (error.type != ErrorType::queue_not_found) throw;
      throw Error(error.type, fmt::format("some messages came from the queue {}, which no longer exists", name),
                  "Name another destination (--to QUEUE).");
    }
  }

  bool can_move_atomically(std::string_view url) const {
    return source_.inspector != nullptr && !sweep_.selection().repairs() &&
           sqs::is_fifo_queue(url) == sqs::is_fifo_queue(source_.url);
  }

  Task<> send_then_remove(const std::string& url, std::vector<Found>& messages) {
    const QueueAccess access{source_.loop, source_.api, source_.inspector, url};
    Outbox& outbox = outboxes_.try_emplace(url, access).first->second;
    std::vector<sqs::OutgoingMessage> copies;
    copies.reserve(messages.size());
    for (const Found& found : messages) {
      copies.push_back(resent(found.message));
      // Its own dedup id may still be in the window. This one repeats only if an interrupted redrive is run again.
      if (sqs::is_fifo_queue(url)) copies.back().dedup_id = "redrive-" + found.message.message_id;
    }
    const Outbox::Receipts receipts = co_await outbox.send(std::move(copies));

    std::vector<Found> sent;
    Result<void> obstacle;
    for (std::size_t index = 0; index < receipts.size(); ++index) {
      const Result<sqs::SendReceipt>& result = receipts[index];
      if (result.ok()) {
        sent.push_back(std::move(messages[index]));
      } else if (is_fault_of_one_message(result.error())) {
        sweep_.count_failure(messages[index], result.error());
      } else {
        obstacle = result.error();
      }
    }
    co_await sweep_.remove(sent);
    sweep_.count_done(sent.size());
    obstacle.value();
  }

  static bool is_fault_of_one_message(const Error& error) {
    using enum ErrorType;
    return error.type == invalid_request || error.type == invalid_message || error.type == message_too_large;
  }

  Sweep& sweep_;
  const QueueAccess& source_;
  RedriveOptions options_;
  std::map<std::string, Outbox> outboxes_;
};

}  // namespace

Task<> redrive(Sweep& sweep, RedriveOptions options) {
  Redriver redriver(sweep, std::move(options));
  const Sweep::Action move = [&redriver](std::span<Found> messages) { return redriver.move(messages); };
  co_await sweep.run(move);
}

}  // namespace millrace::admin
