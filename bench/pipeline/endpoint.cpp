// As much of SQS as the pipeline benchmark needs, with a delay on every call. Its arguments are the Settings.
//
// It prints a line of JSON when it listens, one at the first call, one when messages begin to arrive, and one when all
// have been deleted. `GET /calls` counts the calls so far, and `GET /slow/MILLISECONDS` is a service for steps to call.

#include <algorithm>
#include <cstdio>

#include <fmt/format.h>
#include <simdjson.h>

#include "base/digest.hpp"
#include "base/future.hpp"
#include "base/json_writer.hpp"
#include "base/log.hpp"
#include "net/http_server.hpp"
#include "pipeline/backlog.hpp"

namespace millrace::bench {
namespace {

constexpr Duration sample_every = 100ms;

void announce(const std::string& json) {
  std::puts(json.c_str());
  (void)std::fflush(stdout);
}

class Endpoint {
 public:
  Endpoint(Loop& loop, const Settings& settings)
      : loop_(loop), settings_(settings), backlog_(settings), arrival_(loop, [this] { arrive(); }) {}

  Task<net::HttpResponse> answer(net::HttpRequest& request) {
    if (request.target == "/calls") co_return net::HttpResponse{.body = std::to_string(calls_)};
    if (request.target.starts_with("/slow/")) {
      co_await Sleep(loop_, std::chrono::milliseconds(std::stoi(request.target.substr(6))));
      co_return net::HttpResponse{.body = R"({"ok":true})"};
    }
    if (calls_++ == 0) announce(R"({"called":true})");
    const std::string_view action = net::find_header(request.headers, "X-Amz-Target").value_or("");
    request.body.reserve(request.body.size() + simdjson::SIMDJSON_PADDING);
    if (action == "AmazonSQS.ReceiveMessage" && !std::exchange(polled_, true)) arrival_.start(settings_.quiet);
    // The call takes effect only now, so that a delete that does not wait for its send's reply is seen to be early.
    if (settings_.round_trip > 0s) co_await Sleep(loop_, settings_.round_trip);

    net::HttpResponse response{.headers = {{"Content-Type", "application/x-amz-json-1.0"},
                                           {"x-amzn-RequestId", format_uuid(loop_.random().uuid())}}};
    if (action == "AmazonSQS.ReceiveMessage") {
      if (!backlog_.can_serve()) co_await wait_for_messages(Seconds(number_in(request.body, "WaitTimeSeconds", 0)));
      response.body =
          backlog_.serve(number_in(request.body, "MaxNumberOfMessages", 1), request.body.contains(R"("All")"));
    } else if (action == "AmazonSQS.GetQueueAttributes") {
      response.body = R"({"Attributes":{"VisibilityTimeout":"30"}})";
    } else if (action.ends_with("Batch")) {
      response.body = batch(action, request.body);
    } else {
      response.status = 400;
    }
    wake_a_poll();
    if (began_) note_progress();
    co_return response;
  }

 private:
  void arrive() {
    if (settings_.count == 0) return;
    arrived_at_ = loop_.now();
    if (!began_) {
      began_ = arrived_at_;
      announce(R"({"began":true})");
    }
    backlog_.arrive(settings_.gap > 0s ? 1 : settings_.count);
    if (!settings_.lockstep && backlog_.arrived < settings_.count) {
      arrival_.start_at(*began_ + settings_.gap * static_cast<int>(backlog_.arrived));
    }
    wake_a_poll();
  }

  Task<> wait_for_messages(Duration wait) {
    const Time deadline = loop_.now() + wait;
    while (!backlog_.can_serve() && loop_.now() < deadline) {
      const auto promise = polls_.emplace_back(std::make_shared<Promise<>>(loop_));
      Timer timer(loop_, [&promise] { promise->set({}); });
      timer.start_at(deadline);
      co_await promise->future();
    }
  }

  void wake_a_poll() {
    while (!polls_.empty() && polls_.front()->abandoned()) polls_.pop_front();
    if (!polls_.empty() && backlog_.can_serve()) polls_.front()->set({});
  }

  std::uint64_t number_in(const std::string& json, std::string_view name, std::uint64_t fallback) {
    simdjson::ondemand::document document = parser_.iterate(json);
    std::uint64_t number = 0;
    return document[name].get(number) == simdjson::SUCCESS ? number : fallback;
  }

  std::string batch(std::string_view action, const std::string& request) {
    JsonWriter reply;
    reply.begin_object().key("Successful").begin_array();
    simdjson::ondemand::document document = parser_.iterate(request);
    for (simdjson::ondemand::object entry : document["Entries"]) {
      reply.begin_object().member("Id", std::string_view(entry["Id"]));
      if (action == "AmazonSQS.DeleteMessageBatch") {
        backlog_.mark_deleted(entry["ReceiptHandle"]);
      } else if (action == "AmazonSQS.SendMessageBatch") {
        const std::string_view body = entry["MessageBody"];
        relay(body);
        reply.member("MessageId", format_uuid(loop_.random().uuid())).member("MD5OfMessageBody", to_hex(md5(body)));
        if (settings_.attributes > 0 && entry["MessageAttributes"].error() == simdjson::SUCCESS) {
          reply.member("MD5OfMessageAttributes", backlog_.md5_of_attributes);
        }
      }
      reply.end_object();
    }
    return reply.end_array().end_object().take();
  }

  void relay(std::string_view body) {
    backlog_.mark_relayed(body);
    if (!settings_.lockstep) return;
    latencies_.push_back(to_seconds(loop_.now() - arrived_at_));
    if (backlog_.arrived < settings_.count) arrival_.start(settings_.gap);
  }

  void note_progress() {
    const Duration elapsed = loop_.now() - *began_;
    while (std::ssize(progress_) <= elapsed / sample_every) progress_.push_back(backlog_.deleted);
    if (backlog_.deleted < settings_.count || std::exchange(reported_, true)) return;
    JsonWriter line;
    line.begin_object().member("seconds", to_seconds(elapsed)).member("calls", calls_);
    line.member("relayed", backlog_.relayed).member("deletedUnrelayed", backlog_.deleted_unrelayed);
    line.member("repeats", backlog_.repeats).member("corrupt", backlog_.corrupt);
    line.key("deletedByTenthOfSecond").raw(fmt::format("[{}]", fmt::join(progress_, ",")));
    line.key("latencies").raw(fmt::format("[{}]", fmt::join(latencies_, ",")));
    announce(line.end_object().take());
  }

  Loop& loop_;
  const Settings& settings_;
  Backlog backlog_;
  Timer arrival_;
  std::deque<std::shared_ptr<Promise<>>> polls_;
  simdjson::ondemand::parser parser_;
  bool polled_ = false;
  std::optional<Time> began_;
  Time arrived_at_;
  std::size_t calls_ = 0;
  std::vector<std::size_t> progress_;
  std::vector<double> latencies_;
  bool reported_ = false;
};

void serve(const Settings& settings) {
  net::IoLoop loop;
  Endpoint endpoint(loop, settings);
  const net::HttpServer server(loop, {.tls_certificate = settings.certificate, .tls_key = settings.key},
                               [&](net::HttpRequest& request) { return endpoint.answer(request); });
  announce(fmt::format(R"({{"url":"{}"}})", server.url()));
  loop.run_until([] { return false; });
}

}  // namespace
}  // namespace millrace::bench

int main(int argc, char** argv) {
  try {
    millrace::bench::serve({argc, argv});
  } catch (const std::exception& error) {
    millrace::log::write(millrace::log::Level::error, error.what());
  }
  return 1;
}
