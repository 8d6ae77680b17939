#include <csignal>
#include <thread>

#include <fcntl.h>

#include "net/fixture.hpp"

namespace millrace::net {
namespace {

using IoLoopTest = NetTest;
using ChildProcessTest = NetTest;

TEST_F(IoLoopTest, RunsWhatOtherThreadsPostInOrder) {
  std::vector<int> seen;
  const std::jthread other([&] {
    for (int number = 0; number < 1000; ++number) loop.post([&seen, number] { seen.push_back(number); });
  });
  run_until([&] { return seen.size() == 1000; });
  EXPECT_TRUE(std::is_sorted(seen.begin(), seen.end()));
}

TEST_F(IoLoopTest, SleepsUntilATimerIsDue) {
  bool fired = false;
  int turns = 0;
  Timer timer(loop, [&fired] { fired = true; });
  const Time due = loop.now() + 30ms;
  timer.start_at(due);
  loop.run_until([&] { return ++turns > 1000 || fired; });
  EXPECT_GE(loop.now(), due);
  EXPECT_LT(turns, 10);
}

TEST_F(IoLoopTest, HandlesEachSignal) {
  std::vector<int> seen;
  const SignalHandler handler(loop, {SIGHUP, SIGTERM}, [&seen](int signal) { seen.push_back(signal); });
  for (const int signal : {SIGTERM, SIGHUP, SIGTERM}) {
    seen.clear();
    std::raise(signal);
    run_until([&] { return seen == std::vector{signal}; });
  }
}

TEST_F(ChildProcessTest, ExchangesLinesLargerThanAPipe) {
  ChildProcess cat(loop, {.command = {"cat"}});
  for (const std::string& line : {std::string("one"), std::string(), std::string(3'000'000, 'x')}) {
    Task<> writing = cat.write_line(line);
    writing.start();
    EXPECT_TRUE(run(cat.read_line()) == line);
    run_until([&] { return writing.done(); });
  }
  cat.close_input();
  EXPECT_EQ(run(cat.read_line()), std::nullopt);
  EXPECT_TRUE(run(cat.wait()).ok());
}

TEST_F(ChildProcessTest, PassesArgumentsFolderAndVariablesAsTheyAre) {
  folder.write("file", "last");
  ChildProcess child(
      loop, {.command = {"sh", "-c", R"(printf '%s\r\n' "$0" "$HOME"; cat file; echo oh >&2; exit 3)", "$(a) *"},
             .folder = folder.path(),
             .variables = {{"HOME", "elsewhere"}},
             .capture_errors = true});
  for (const char* line : {"$(a) *", "elsewhere", "last"}) EXPECT_EQ(run(child.read_line()), line);
  EXPECT_EQ(run(child.wait()).describe(), "exited with status 3");
  EXPECT_EQ(child.errors(), "oh\n");
  EXPECT_EQ(failure(child.write_line("anyone?")).type, ErrorType::worker);
}

TEST_F(ChildProcessTest, InheritsNoOtherDescriptor) {
  const FileHandle careless(fcntl(2, F_DUPFD, 200));
  ChildProcess child(loop, {.command = {"test", "-e", "/dev/fd/" + std::to_string(careless.get())}});
  EXPECT_EQ(run(child.wait()).code, 1);
}

TEST_F(ChildProcessTest, RefusesALongLineAndIsKilledWhenDropped) {
  int id = 0;
  {
    ChildProcess child(loop, {.command = {"cat", "/dev/zero"}, .max_line_bytes = 100'000});
    id = child.id();
    EXPECT_EQ(failure(child.read_line()).type, ErrorType::limit);
  }
  EXPECT_EQ(getpgid(id), -1);
}

TEST_F(ChildProcessTest, ReportsASignalAndAMissingProgram) {
  ChildProcess child(loop, {.command = {"sh", "-c", "kill -9 $$"}});
  EXPECT_EQ(run(child.wait()).signal, SIGKILL);
  EXPECT_THAT(
      test::failure_of([&] { ChildProcess(loop, {.command = {"./missing"}, .folder = folder.path()}); }).message,
      HasSubstr("cannot run `./missing`"));
}

}  // namespace
}  // namespace millrace::net
