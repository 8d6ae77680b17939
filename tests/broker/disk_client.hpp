#pragma once

#include <condition_variable>
#include <mutex>

#include "client.hpp"
#include "support/temp_folder.hpp"

namespace millrace::broker {

/// Real time and threads, with a calendar that the test sets. It owns no handles, so it survives a fork.
class CalendarLoop final : public Loop {
 public:
  CalendarLoop() : Loop(Random()) {}

  Time now() const override { return std::chrono::steady_clock::now(); }
  WallTime wall_time() const override { return calendar; }

  void post(std::function<void()> action) override {
    const std::scoped_lock lock(mutex_);
    posted_.push_back(std::move(action));
    changed_.notify_one();
  }

  WallTime calendar = std::chrono::sys_days(std::chrono::year(2027) / 1 / 1);

 private:
  void wait_until(std::optional<Time> deadline) override {
    std::unique_lock lock(mutex_);
    const Time until = deadline.value_or(now() + 1s);
    if (until > now()) changed_.wait_until(lock, until, [this] { return !posted_.empty(); });
    const std::vector<std::function<void()>> actions = std::exchange(posted_, {});
    lock.unlock();
    for (const std::function<void()>& action : actions) action();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::function<void()>> posted_;
};

class DiskClient : public Client<CalendarLoop> {
 protected:
  ~DiskClient() override { broker.reset(); }

  /// Closes the store first, if it is open.
  void open() { broker.emplace(loop, BrokerOptions{.data_folder = data}); }

  /// Receives and deletes all that is visible, and gives the bodies.
  Texts drain(const std::string& queue) {
    Texts all;
    for (Messages batch = receive(queue); !batch.empty(); batch = receive(queue)) {
      for (const auto& failure : run(broker->delete_messages(queue, handles(batch)))) EXPECT_FALSE(failure);
      for (sqs::ReceivedMessage& message : batch) all.push_back(std::move(message.body));
    }
    return all;
  }

  test::TempFolder folder;
  std::filesystem::path data = folder.path() / "data";
  std::filesystem::path store = data / "millrace.db";
};

}  // namespace millrace::broker
