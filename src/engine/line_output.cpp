#include "engine/line_output.hpp"

#include <cstring>

#include "base/write_all.hpp"

namespace millrace::engine {
namespace {

void write_lines(int descriptor, std::string_view lines) {
  if (const int failure = write_all(descriptor, lines); failure != 0) {
    throw Error(ErrorType::unavailable, std::string("cannot write to standard output: ") + std::strerror(failure),
                "Check that what reads it is still running, or that the disk has room.");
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
    const Result<void> result = co_await attempt(thread_.run(
        [descriptor = descriptor_, lines = std::exchange(pending_, {})] { write_lines(descriptor, lines); }));
    for (Promise<>& writer : writers) writer.set(result);
  }
}

}  // namespace millrace::engine
