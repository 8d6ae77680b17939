#include "net/child_process.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/task_group.hpp"
#include "net/stream.hpp"

namespace millrace::net {
namespace {

constexpr std::size_t kept_error_bytes = 4096;

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      throw Error(ErrorType::worker, "cannot make a pipe: " + describe_errno(errno));
    reading = FileHandle(ends[0]);
    writing = FileHandle(ends[1]);
  }

  FileHandle reading;
  FileHandle writing;
};

std::vector<std::string> environment_with(const ChildOptions& options) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  for (const auto& [name, value] : options.variables) {
    const std::string prefix = name + "=";
    std::erase_if(entries, [&prefix](const std::string& entry) { return entry.starts_with(prefix); });
    entries.push_back(prefix + value);
  }
  return entries;
}

std::vector<char*> as_c_array(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& string : strings) pointers.push_back(const_cast<char*>(string.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

/// `standard` holds what become the child's descriptors 0, 1 and 2.
pid_t spawn(const ChildOptions& options, const std::array<int, 3>& standard) {
  if (options.command.empty()) throw Error(ErrorType::worker, "the command is empty", "Name a program to run.");
  const std::vector<std::string> variables = environment_with(options);
  const std::vector<char*> environment = as_c_array(variables);
  const std::vector<char*> arguments = as_c_array(options.command);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number) posix_spawn_file_actions_adddup2(&actions, standard.at(number), number);
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);
  if (!options.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, options.folder.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);

  pid_t id = 0;
  const int problem = posix_spawnp(&id, arguments[0], &actions, &attributes, arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (problem != 0) {
    const std::string place = options.folder.empty() ? "" : " in " + options.folder;
    throw Error(ErrorType::worker,
                fmt::format("cannot run `{}`{}: {}", options.command[0], place, describe_errno(problem)),
                "Check that the program exists, is executable, and is on PATH or given by its path.");
  }
  return id;
}

/// The child is reaped only here, so until then its id cannot pass to another process.
struct ProcessGroup {
  ProcessGroup() = default;
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;
  ~ProcessGroup() {
    if (leader == 0) return;
    kill(-leader, SIGKILL);
    // It may have left its group.
    kill(leader, SIGKILL);
    while (waitpid(leader, nullptr, 0) < 0 && errno == EINTR) {
    }
  }

  std::optional<ExitStatus> status() const {
    siginfo_t info{};
    if (waitid(P_PID, static_cast<id_t>(leader), &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
      throw Error(ErrorType::worker, "cannot wait for the process: " + describe_errno(errno));
    }
    if (info.si_pid == 0) return std::nullopt;
    return info.si_code == CLD_EXITED ? ExitStatus{.code = info.si_status} : ExitStatus{.signal = info.si_status};
  }

  pid_t leader = 0;
};

}  // namespace

std::string ExitStatus::describe() const {
  if (signal != 0) return fmt::format("was ended by signal {} ({})", signal, strsignal(signal));
  return fmt::format("exited with status {}", code);
}

struct ChildProcess::State {
  State(IoLoop& io_loop, const ChildOptions& options)
      : loop(io_loop), max_line_bytes(options.max_line_bytes), collecting(loop) {
    Pipe to_child;
    Pipe from_child;
    std::optional<Pipe> for_errors;
    if (options.capture_errors) for_errors.emplace();
    group.leader = spawn(options, {to_child.reading.get(), from_child.writing.get(),
                                   for_errors ? for_errors->writing.get() : STDERR_FILENO});
    input.emplace(loop, std::move(to_child.writing));
    output.emplace(loop, std::move(from_child.reading));
    if (for_errors) {
      error_output.emplace(loop, std::move(for_errors->reading));
      collecting.spawn(collect_errors());
    }
  }

  Task<> collect_errors() {
    bool open = true;
    while (open) open = keep_errors(co_await error_output->read(Time::max()));
  }

  bool keep_errors(std::string_view bytes) {
    errors.append(bytes);
    errors.erase(0, errors.size() - std::min(errors.size(), kept_error_bytes));
    return !bytes.empty();
  }

  IoLoop& loop;
  std::size_t max_line_bytes;
  ProcessGroup group;
  std::optional<Stream> input;
  std::optional<Stream> output;
  std::optional<Stream> error_output;
  std::string errors;
  /// Output that has been read; the next line starts at `line_start`.
  std::string unread;
  std::size_t line_start = 0;
  TaskGroup collecting;
};

ChildProcess::ChildProcess(IoLoop& loop, const ChildOptions& options)
    : state_(std::make_unique<State>(loop, options)) {}

ChildProcess::~ChildProcess() = default;

Task<> ChildProcess::write_line(std::string_view line) {
  if (!state_->input) throw Error(ErrorType::worker, "the process's input has been closed");
  try {
    co_await state_->input->write(line, "\n", Time::max());
  } catch (const Error&) {
    throw Error(ErrorType::worker, "the process has stopped reading its input");
  }
}

void ChildProcess::close_input() {
  state_->input.reset();
}

Task<std::optional<std::string>> ChildProcess::read_line() {
  std::string& unread = state_->unread;
  std::size_t& start = state_->line_start;
  std::size_t end = unread.find('\n', start);
  while (end == std::string::npos && unread.size() - start <= state_->max_line_bytes) {
    unread.erase(0, std::exchange(start, 0));
    const std::string_view bytes = co_await state_->output->read(Time::max());
    if (bytes.empty() && unread.empty()) co_return std::nullopt;
    const std::size_t searched = unread.size();
    // The last line needs no break of its own.
    end = unread.append(bytes.empty() ? "\n" : bytes).find('\n', searched);
  }
  if (end == std::string::npos || end - start > state_->max_line_bytes) {
    throw Error(ErrorType::limit, fmt::format("the process wrote a line of over {} bytes", state_->max_line_bytes),
                "Make it write less, and end each reply with a line break.");
  }
  std::string line = unread.substr(start, end - start);
  start = end + 1;
  if (line.ends_with('\r')) line.pop_back();
  co_return line;
}

Task<ExitStatus> ChildProcess::wait() {
  FileHandle handle(static_cast<int>(syscall(SYS_pidfd_open, id(), 0)));
  if (!handle) throw Error(ErrorType::worker, "cannot wait for the process: " + describe_errno(errno));
  Descriptor ended(state_->loop, std::move(handle));
  while (!state_->group.status()) co_await ended.ready_to(Descriptor::Direction::read);
  // One read empties a pipe.
  if (state_->error_output) state_->keep_errors(state_->error_output->try_read().value_or(""));
  co_return *state_->group.status();
}

const std::string& ChildProcess::errors() const {
  return state_->errors;
}

int ChildProcess::id() const {
  return state_->group.leader;
}

}  // namespace millrace::net
