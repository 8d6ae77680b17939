#pragma once

#include <gmock/gmock.h>

#include "base/task_group.hpp"
#include "broker/broker.hpp"
#include "support/failure.hpp"

namespace millrace::broker {

using Messages = std::vector<sqs::ReceivedMessage>;
using Texts = std::vector<std::string>;

inline Texts bodies(const Messages& messages) {
  Texts all;
  for (const sqs::ReceivedMessage& message : messages) all.push_back(message.body);
  return all;
}

inline Texts handles(const Messages& messages) {
  Texts all;
  for (const sqs::ReceivedMessage& message : messages) all.push_back(message.receipt_handle);
  return all;
}

inline std::string arn(const std::string& name) {
  return "arn:aws:sqs:us-east-1:000000000000:" + name;
}

inline std::string redrive_to(const std::string& name, int after) {
  return R"({"deadLetterTargetArn":")" + arn(name) + R"(","maxReceiveCount":)" + std::to_string(after) + "}";
}

/// A fixture whose calls to the broker run to their ends.
template <class LoopType>
class Client : public testing::Test {
 protected:
  template <class T>
  T run(Task<T> task) {
    return block_on(loop, std::move(task));
  }

  /// `code: message`
  template <class T>
  std::string refusal(Task<T> task) {
    const Error error = test::failure_of([&] { run(std::move(task)); });
    return error.aws_code + ": " + error.message;
  }

  void create(const std::string& name, sqs::StringMap attributes = {}) {
    if (name.ends_with(".fifo")) attributes.insert({{"FifoQueue", "true"}, {"ContentBasedDeduplication", "true"}});
    run(broker->create_queue({name, std::move(attributes)}));
  }

  sqs::SendReceipt send(const std::string& queue, std::string body, std::optional<std::string> group = {}) {
    return run(broker->send_message(queue, {.body = std::move(body), .group_id = std::move(group)}));
  }

  Messages receive(const std::string& queue, int most = 10, std::optional<int> timeout = {}, int wait = 0) {
    return run(broker->receive({queue, most, timeout, wait, {"All"}, {"All"}}));
  }

  void remove(const std::string& queue, const sqs::ReceivedMessage& message) {
    run(broker->delete_message(queue, message.receipt_handle));
  }

  void hide(const std::string& queue, const sqs::ReceivedMessage& message, int seconds) {
    run(broker->change_message_visibility(queue, {message.receipt_handle, seconds}));
  }

  sqs::StringMap attributes_of(const std::string& queue) { return run(broker->get_queue_attributes(queue, {"All"})); }

  Depth depth(const std::string& queue) {
    const sqs::StringMap all = attributes_of(queue);
    return {std::stoul(all.at("ApproximateNumberOfMessages")),
            std::stoul(all.at("ApproximateNumberOfMessagesNotVisible")),
            std::stoul(all.at("ApproximateNumberOfMessagesDelayed"))};
  }

  MoveTaskReport latest_task(const std::string& queue) {
    return run(broker->list_message_move_tasks(arn(queue), {})).at(0);
  }

  LoopType loop;
  std::optional<Broker> broker;
};

}  // namespace millrace::broker
