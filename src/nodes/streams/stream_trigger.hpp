#pragma once

#include "base/task_group.hpp"
#include "nodes/streams/stream_settings.hpp"

namespace millrace::nodes {

/// One message of a stream.
class StreamMessage : public Source {
 public:
  using Headers = std::vector<std::pair<std::string, std::string>>;

  /// `lane` names the messages whose order it keeps.
  StreamMessage(WallTime fired, std::string id, std::string lane, std::string bytes, Headers headers);

  std::string_view id() const override { return id_; }
  std::string_view group_id() const override { return group_id_; }
  std::string_view traceparent() const override;
  void write_meta(JsonWriter& meta) const override;

  const Value payload;

 private:
  std::string id_;
  std::string group_id_;
  Headers headers_;
};

using StreamBatch = std::vector<std::unique_ptr<StreamMessage>>;
using StreamMessages = std::span<const std::unique_ptr<StreamMessage>>;

/// Text as it is, and other bytes as base64.
std::string as_text(std::string_view bytes);

/// A trigger that reads ordered streams, where a message cannot be put back: one that fails is run again in its place.
class StreamTrigger : public Trigger {
 public:
  StreamTrigger(StreamSettings settings, Pipeline& pipeline);

  void set_paused(bool /*paused*/) override { changed_.notify_all(); }
  std::optional<Error> trouble() const override;
  /// Whether the broker answers. A message that holds up the stream does not count against that.
  virtual bool is_connected() const = 0;

 protected:
  /// What is remembered of one stream between batches.
  struct Pace {
    /// About a second's work: enough to fill calls to SQS, and little to repeat after a crash.
    std::size_t batch_size = 1;
  };

  /// Calls `done` with the last of each run of messages that need never come again. It ends once they all are done,
  /// and gives true; or gives false if it is retrying one when the drain begins.
  Task<bool> run_in_order(const StreamBatch& batch, Pace& pace, std::function<void(const StreamMessage&)> done);

  void begin_drain();
  bool draining() const { return draining_; }
  /// These two end early when the drain begins.
  Task<> rest(Duration duration);
  Task<> wait_while_paused();
  Pipeline& pipeline() { return pipeline_; }

 private:
  Task<bool> insist_on(StreamMessages one, std::shared_ptr<const Failure> failure);
  Task<> send_to_dead_letter(const StreamMessage& message, const Failure& failure);

  StreamSettings settings_;
  Pipeline& pipeline_;
  std::shared_ptr<delivery::Queue> dead_letter_;
  bool draining_ = false;
  Signal changed_;
  /// Lives while its message is being retried.
  std::weak_ptr<const Failure> stuck_;
};

}  // namespace millrace::nodes
