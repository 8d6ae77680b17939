#include "nodes/streams/stream_trigger.hpp"

#include "base/digest.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "engine/items.hpp"
#include "sqs/validation.hpp"

namespace millrace::nodes {
namespace {

constexpr std::size_t largest_batch = 1000;

/// One try at some messages: their records run in order, and share their calls to SQS.
class Pass {
 public:
  Pass(Pipeline& pipeline, const codec::Format& format, StreamMessages messages)
      : pipeline_(pipeline), format_(format), messages_(messages) {}

  /// Takes as many as make a modest number of records, and stops at the first that fails. Gives how many came before
  /// that one.
  Task<std::size_t> run() {
    for (const std::unique_ptr<StreamMessage>& message : messages_) {
      if (records_.size() >= largest_batch || !add(*message)) break;
    }
    const Items items{.count = records_.size(),
                      .make = [this](std::size_t index) { return message_for(records_[index]); },
                      .origin =
                          [this](std::size_t index) {
                            return Items::Origin{messages_[records_[index].owner].get(), records_[index].number};
                          },
                      .ended = [this](std::size_t index, const Ending& ending) { note(records_[index], ending); }};
    co_await run_items(pipeline_.loop(), pipeline_.steps(), *messages_.front(), items);

    for (std::size_t index = 0; index < endings_.size(); ++index) {
      pipeline_.report(messages_[index]->id(), endings_[index]);
      failure = endings_[index].failure;
      if (failure) co_return index;
      if (!messages_[index]->received.empty()) co_await pipeline_.delete_received(*messages_[index]);
    }
    co_return endings_.size();
  }

  std::shared_ptr<const Failure> failure;

 private:
  struct Record {
    Value body;
    std::size_t owner;
    std::size_t number;
  };

  bool add(StreamMessage& message) {
    message.received.clear();  // What an earlier try received stays on its queue.
    try {
      // An empty payload is how Kafka and MQTT say that something was deleted.
      std::vector<Value> bodies =
          message.payload.bytes().empty() ? std::vector{Value()} : codec::decode(message.payload, format_);
      std::size_t number = 0;
      for (Value& body : bodies) records_.push_back({std::move(body), endings_.size(), number++});
      endings_.push_back(bodies.empty() ? Ending::next() : Ending::dropped());
      return true;
    } catch (const Error& error) {
      endings_.push_back(Ending::failed(error));
      return false;
    }
  }

  Message message_for(Record& record) const {
    const Value& payload = messages_[record.owner]->payload;
    Message message;
    if (codec::is_single_record(format_.encoding) && !payload.bytes().empty()) {
      message.set_body(std::move(record.body), payload);
    } else {
      message.set_body(std::move(record.body));
    }
    return message;
  }

  /// A message counts as dropped only if all of its records were.
  void note(const Record& record, const Ending& ending) {
    Ending& whole = endings_[record.owner];
    if (!whole.failure && ending.kind != Ending::Kind::dropped) whole = ending;
  }

  Pipeline& pipeline_;
  const codec::Format& format_;
  StreamMessages messages_;
  std::vector<Record> records_;
  std::vector<Ending> endings_;
};

}  // namespace

std::string as_text(std::string_view bytes) {
  return is_utf8(bytes) ? std::string(bytes) : to_base64(bytes);
}

StreamMessage::StreamMessage(WallTime fired, std::string id, std::string lane, std::string bytes, Headers headers)
    : Source(fired),
      payload(Value::string(std::move(bytes))),
      id_(std::move(id)),
      group_id_(sqs::check_id(lane, "MessageGroupId", sqs::Wording::discreet) ? to_hex(sha256(lane)) : std::move(lane)),
      headers_(std::move(headers)) {}

std::string_view StreamMessage::traceparent() const {
  const auto found = std::ranges::find(headers_, "traceparent", &Headers::value_type::first);
  return found == headers_.end() ? std::string_view() : found->second;
}

void StreamMessage::write_meta(JsonWriter& meta) const {
  meta.member("messageId", id_).key("headers").begin_object();
  for (const auto& [name, value] : headers_) meta.member(as_text(name), as_text(value));
  meta.end_object();
}

StreamTrigger::StreamTrigger(StreamSettings settings, Pipeline& pipeline)
    : settings_(std::move(settings)), pipeline_(pipeline), changed_(pipeline.loop()) {
  if (settings_.dead_letter)
    dead_letter_ = pipeline.queues().queue(pipeline.file().place(settings_.dead_letter->queue, ""));
}

std::optional<Error> StreamTrigger::trouble() const {
  const std::shared_ptr<const Failure> failure = stuck_.lock();
  return failure ? std::optional(failure->error) : std::nullopt;
}

Task<bool> StreamTrigger::run_in_order(const StreamBatch& batch, Pace& pace,
                                       std::function<void(const StreamMessage&)> done) {
  const Time start = pipeline_.loop().now();
  for (StreamMessages left = batch; !left.empty();) {
    Pass pass(pipeline_, settings_.format, left);
    std::size_t passed = co_await pass.run();
    if (passed > 0) done(*left[passed - 1]);
    if (pass.failure) {
      if (!co_await insist_on(left.subspan(passed, 1), pass.failure)) co_return false;
      done(*left[passed++]);
    }
    left = left.subspan(passed);
    // Steps that never wait would otherwise keep the loop to themselves.
    co_await Sleep(pipeline_.loop(), 0s);
  }
  const std::size_t in_a_second = batch.size() * 1s / std::max<Duration>(pipeline_.loop().now() - start, 1us);
  pace.batch_size = std::clamp<std::size_t>(in_a_second, 1, std::min(4 * pace.batch_size, largest_batch));
  co_return true;
}

Task<bool> StreamTrigger::insist_on(StreamMessages one, std::shared_ptr<const Failure> failure) {
  const StreamMessage& message = *one.front();
  const Backoff backoff{settings_.backoff.first, settings_.backoff.max};
  for (int tries = 1, own_faults = 0; failure; ++tries) {
    stuck_ = failure;
    // An outage is not the message's fault, and what failed before any step always will.
    own_faults += failure->error.is_outage() ? 0 : 1;
    if (dead_letter_ && (failure->step.empty() || own_faults >= settings_.dead_letter->after)) {
      const Result<void> sent = co_await attempt(send_to_dead_letter(message, *failure));
      if (sent.ok()) break;
      log::warn("{}: message {} could not be dead-lettered: {}", pipeline_.name(), message.id(),
                sent.error().describe());
    } else if (!dead_letter_ && own_faults == 1) {
      log::warn(
          "{}: message {} holds up those behind it until it succeeds; `dead_letter` on the trigger would set it aside",
          pipeline_.name(), message.id());
    }
    co_await rest(backoff.jittered(tries, pipeline_.loop().random()));
    co_await wait_while_paused();
    if (draining_) co_return false;
    Pass pass(pipeline_, settings_.format, one);
    co_await pass.run();
    failure = pass.failure;
  }
  co_return true;
}

Task<> StreamTrigger::send_to_dead_letter(const StreamMessage& message, const Failure& failure) {
  sqs::OutgoingMessage letter{.body = std::string(message.payload.bytes())};
  if (letter.body.empty()) letter.body = "null";
  if (sqs::find_forbidden_character(letter.body)) {
    letter.body = to_base64(letter.body);
    letter.attributes["bodyEncoding"] = {"String", "base64"};
  }
  letter.attributes["sourceId"] = {"String", std::string(message.id())};
  letter.attributes["sourceGroup"] = {"String", std::string(message.group_id())};
  letter.attributes["errorType"] = {"String", std::string(name_of(failure.error.type))};
  if (dead_letter_->is_fifo()) {
    letter.group_id = message.group_id();
    letter.dedup_id = to_hex(sha256(fmt::format("{}\n{}", message.id(), pipeline_.name())));
  }
  co_await dead_letter_->send(std::move(letter));
  log::warn("{}: message {} was moved to {}", pipeline_.name(), message.id(), dead_letter_->name());
}

void StreamTrigger::begin_drain() {
  draining_ = true;
  changed_.notify_all();
}

Task<> StreamTrigger::rest(Duration duration) {
  const Time end = pipeline_.loop().now() + duration;
  Timer timer(pipeline_.loop(), [this] { changed_.notify_all(); });
  timer.start_at(end);
  while (!draining_ && pipeline_.loop().now() < end) co_await changed_.wait();
}

Task<> StreamTrigger::wait_while_paused() {
  while (!draining_ && pipeline_.paused()) co_await changed_.wait();
}

}  // namespace millrace::nodes
