#include <csignal>
#include <fstream>
#include <set>

#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.hpp"
#include "disk_client.hpp"

namespace millrace::broker {
namespace {

constexpr int skipped_status = 77;

pid_t start_child(const std::function<void()>& action) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child != 0) return child;
  try {
    action();
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
  std::fflush(nullptr);
  _exit(testing::Test::HasFailure() ? 1 : 0);
}

int exit_status_of(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void limit_file_size(rlim_t bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  limit.rlim_cur = std::min(bytes, limit.rlim_max);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

class Disaster : public DiskClient {
 protected:
  /// What a child had been told, or was about to do, when it was killed.
  struct Event {
    enum class Kind : std::uint64_t { sent, deleting, deleted } kind;
    std::uint64_t number;
  };

  /// Deletes two messages in three, and leaves the third to be dead-lettered.
  Task<> work_until_killed(std::uint64_t number, int pipe) {
    const auto tell = [pipe](Event event) { std::ignore = write(pipe, &event, sizeof event); };
    for (;; ++number) {
      co_await broker->send_message("q", {std::to_string(number) + std::string(number % 7 * 900, ' ')});
      tell({Event::Kind::sent, number});
      for (const sqs::ReceivedMessage& message : co_await broker->receive({"q", 2, 0})) {
        const std::uint64_t received = std::stoull(message.body);
        if (received % 3 == 0) continue;
        tell({Event::Kind::deleting, received});
        co_await broker->delete_message("q", message.receipt_handle);
        tell({Event::Kind::deleted, received});
      }
    }
  }

  void kill_under_load(std::uint64_t round, std::vector<Event>& events) {
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    const pid_t child = start_child([&] {
      open();
      TaskGroup clients(loop);
      for (std::uint64_t i = 0; i < 16; ++i) clients.spawn(work_until_killed((round * 16 + i) * 1'000'000, ends[1]));
      run(clients.join());
    });
    close(ends[1]);
    const std::size_t enough = events.size() + 200 + 137 * round;
    for (Event event{}; read(ends[0], &event, sizeof event) == sizeof event;) {
      events.push_back(event);
      if (events.size() == enough) kill(child, SIGKILL);
    }
    close(ends[0]);
    ASSERT_EQ(exit_status_of(child), -1);
    ASSERT_GE(events.size(), enough);
  }

  std::multiset<std::uint64_t> stored_numbers() {
    std::multiset<std::uint64_t> numbers;
    for (const char* queue : {"q", "dead"}) {
      for (std::optional<Position> from = 0; from;) {
        const PeekPage page = broker->peek({queue, *from});
        for (const PeekedMessage& peeked : page.messages) numbers.insert(std::stoull(peeked.message.body));
        from = page.next;
      }
    }
    return numbers;
  }

  /// Gives the bodies that were accepted.
  Texts send_until_refused() {
    Texts accepted;
    while (accepted.size() < 10'000) {
      const std::vector<sqs::OutgoingMessage> batch(10, {std::to_string(accepted.size()) + std::string(5000, 'x')});
      const Result<std::vector<sqs::SendOutcome>> result = run(attempt(broker->send("q", batch)));
      if (!result.ok()) {
        EXPECT_EQ(result.error().aws_code, "ServiceUnavailable");
        EXPECT_THAT(result.error().message, testing::HasSubstr("disk is full"));
        return accepted;
      }
      accepted.insert(accepted.end(), batch.size(), batch.front().body);
    }
    ADD_FAILURE() << "the disk never filled";
    return accepted;
  }

  void survive_a_full_disk(const std::function<void()>& fill, const std::function<void()>& make_room) {
    const log::Capture quiet([](log::Level, std::string_view) {});
    open();
    create("q");
    fill();
    const Texts first = send_until_refused();
    EXPECT_GT(first.size(), 100U);
    EXPECT_TRUE(broker->store_stats().full);
    EXPECT_TRUE(drain("q") == first);

    const Texts second = send_until_refused();
    EXPECT_GT(second.size(), first.size() * 9 / 10);
    broker.reset();
    fill();
    open();
    EXPECT_TRUE(drain("q") == second);

    const Texts third = send_until_refused();
    make_room();
    send("q", std::string(500'000, 'x'));
    EXPECT_FALSE(broker->store_stats().full);
    EXPECT_EQ(broker->store_stats().failed_commits, 0U);
    open();
    EXPECT_EQ(depth("q").visible, third.size() + 1);
  }
};

TEST_F(Disaster, KillsLoseNoSendUndoNoDeleteAndSplitNoMove) {
  open();
  create("dead");
  create("q", {{"RedrivePolicy", redrive_to("dead", 2)}});
  broker.reset();
  std::vector<Event> events;
  for (std::uint64_t round = 0; round < 6; ++round) ASSERT_NO_FATAL_FAILURE(kill_under_load(round, events));

  open();
  const std::multiset<std::uint64_t> stored = stored_numbers();
  EXPECT_GT(depth("dead").visible, 0U);
  EXPECT_EQ(std::ranges::adjacent_find(stored), stored.end());
  std::set<std::uint64_t> may_be_gone;
  for (const auto [kind, number] : events) {
    if (kind == Event::Kind::deleting) may_be_gone.insert(number);
  }
  // A delete can come too late, after another receive has dead-lettered the message.
  std::set<std::uint64_t> in_source;
  for (const std::string& body : drain("q")) in_source.insert(std::stoull(body));
  for (const auto [kind, number] : events) {
    EXPECT_FALSE(kind == Event::Kind::sent && !may_be_gone.contains(number) && !stored.contains(number)) << number;
    EXPECT_FALSE(kind == Event::Kind::deleted && in_source.contains(number)) << number;
  }
}

TEST_F(Disaster, AKillKeepsReceiveCountsVisibilityAndDedupIds) {
  const pid_t child = start_child([&] {
    open();
    create("f.fifo");
    send("f.fifo", "a", "g");
    receive("f.fifo", 1, 100);
    raise(SIGKILL);
  });
  ASSERT_EQ(exit_status_of(child), -1);
  open();
  send("f.fifo", "a", "g");
  EXPECT_EQ(depth("f.fifo"), (Depth{0, 1, 0}));
  loop.calendar += 100s;
  EXPECT_EQ(receive("f.fifo").at(0).system.receive_count, 2);
}

TEST_F(Disaster, ALimitOnFileSizeRefusesSendsAndNothingElse) {
  const pid_t child = start_child(
      [&] { survive_a_full_disk([] { limit_file_size(3U << 20U); }, [] { limit_file_size(RLIM_INFINITY); }); });
  EXPECT_EQ(exit_status_of(child), 0);
}

TEST_F(Disaster, AFullDiskRefusesSendsAndNothingElse) {
  const pid_t child = start_child([&] {
    // The small disk is seen by this child alone, and goes with it.
    if (unshare(CLONE_NEWNS) != 0 || mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
        mount("tmpfs", folder.path().c_str(), "tmpfs", 0, "size=16m") != 0) {
      _exit(skipped_status);
    }
    const std::filesystem::path filler = folder.path() / "filler";
    survive_a_full_disk([&] { std::ofstream(filler, std::ios::app) << std::string(16U << 20U, 'x'); },
                        [&] { std::filesystem::remove(filler); });
  });
  const int status = exit_status_of(child);
  if (status == skipped_status) GTEST_SKIP() << "this user may not mount a file system";
  EXPECT_EQ(status, 0);
}

TEST_F(Disaster, AFailedWriteIsReportedAndRetried) {
  const pid_t child = start_child([&] {
    const log::Capture quiet([](log::Level, std::string_view) {});
    open();
    create("q");
    for (const char* body : {"a", "b"}) send("q", body);
    const sqs::ReceivedMessage first = receive("q", 1).at(0);
    limit_file_size(0);
    const std::string refused = refusal(broker->delete_message("q", first.receipt_handle));
    const Texts still_served = bodies(receive("q"));
    limit_file_size(RLIM_INFINITY);
    EXPECT_THAT(refused, testing::StartsWith("ServiceUnavailable"));
    EXPECT_EQ(still_served, Texts{"b"});

    const std::uint64_t commits = broker->store_stats().commits;
    loop.run_until([&] { return broker->store_stats().commits > commits; });
    send("q", "c");
    open();
    EXPECT_EQ(depth("q"), (Depth{1, 1, 0}));
  });
  EXPECT_EQ(exit_status_of(child), 0);
}

}  // namespace
}  // namespace millrace::broker
