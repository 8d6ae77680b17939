#include "engine/line_output.hpp"

#include <cerrno>
#include <cstring>

#include <poll.h>
#include <unistd.h>

namespace millrace::engine {
namespace {

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd output{.fd = descriptor, .events = POLLOUT};
      poll(&output, 1, -1);
    } else if (errno != EINTR) {
      throw Error(ErrorType::unavailable, std::string("cannot write to standard output: ") + std::strerror(errno),
                  "Check that what reads it is still running, or that the disk has room.");
    }
  }
}

}  // namespace

LineOutput::LineOutput(Loop& loop, int descriptor)
    : loop_(loop), descriptor_(descriptor), thread_(loop), flushing_(loop) {}

Future<> LineOutput::write(std::string_view line) {
  pending_.append(line).push_back('\n');
  Future<> written = waiting_.emplace_back(loop_).future();
  if (flushing_.size() == 0) flushing_.spawn(flush());
  return written;
}

Task<> LineOutput::flush() {
  co_await Sleep(loop_, 0s);
  while (!waiting_.empty()) {
    std::vector<Promise<>> writers = std::exchange(waiting_, {});
    const Result<void> result = co_await attempt(
        thread_.run([descriptor = descriptor_, lines = std::exchange(pending_, {})] { write_all(descriptor, lines); }));
    for (Promise<>& writer : writers) writer.set(result);
  }
}

}  // namespace millrace::engine
