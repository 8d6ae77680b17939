#include "nodes/exec/worker_pool.hpp"

#include <fmt/core.h>

#include "base/log.hpp"
#include "base/task_group.hpp"

namespace millrace::nodes {

class WorkerPool::Worker {
 public:
  Worker(net::IoLoop& loop, const net::ChildOptions& options)
      : loop_(loop), program_(options.command.front()), process_(loop, options), reply_(loop), listening_(loop) {
    listening_.spawn(listen());
  }

  bool is_sound() const { return listening_.size() > 0; }

  Task<std::string> ask(std::string_view request) {
    Future<std::string> reply = reply_.future();
    written_ = false;
    Task<> writing = write(request);
    writing.start();
    co_return co_await reply;
  }

  /// False if it answered before it had all of the request, the rest of which would run into the next one.
  bool took_request() const { return written_; }

 private:
  /// If it has stopped reading, how it ended says more than the broken pipe does.
  Task<> write(std::string_view request) { written_ = (co_await attempt(process_.write_line(request))).ok(); }

  /// Reads at all times, so that a worker that dies while idle is replaced before it costs a message.
  Task<> listen() {
    const Result<void> ended = co_await attempt(pass_on_replies());
    if (reply_.abandoned()) log::warn("an idle worker will be replaced: {}", ended.error().describe());
    reply_.set(ended.error());
  }

  /// Ends only by throwing.
  Task<> pass_on_replies() {
    while (std::optional<std::string> line = co_await process_.read_line()) {
      if (reply_.abandoned()) {
        throw Error(ErrorType::worker, fmt::format("`{}` wrote a line that nothing asked for", program_),
                    "Write one line to standard output for each message, and everything else to standard error.");
      }
      reply_.set(std::move(*line));
    }
    const net::ExitStatus status =
        co_await with_timeout(loop_, 1s, process_.wait(), [this] { return gone("closed its output"); });
    throw gone(status.describe());
  }

  Error gone(std::string_view how) const {
    return {ErrorType::worker, fmt::format("`{}` {}", program_, how),
            "See what it wrote to standard error. A worker answers each line, and runs until its input ends."};
  }

  Loop& loop_;
  std::string program_;
  net::ChildProcess process_;
  Promise<std::string> reply_;
  bool written_ = false;
  TaskGroup listening_;
};

WorkerPool::WorkerPool(net::IoLoop& loop, net::ChildOptions options) : loop_(loop), options_(std::move(options)) {
  idle_.push_back(take_worker());
}

WorkerPool::~WorkerPool() = default;

Task<> WorkerPool::ask(std::string request, std::function<void(std::string reply)> accept) {
  std::unique_ptr<Worker> worker = take_worker();
  accept(co_await worker->ask(request));
  if (worker->took_request()) idle_.push_back(std::move(worker));
}

std::unique_ptr<WorkerPool::Worker> WorkerPool::take_worker() {
  std::erase_if(idle_, [](const std::unique_ptr<Worker>& worker) { return !worker->is_sound(); });
  if (idle_.empty()) return std::make_unique<Worker>(loop_, options_);
  std::unique_ptr<Worker> worker = std::move(idle_.back());
  idle_.pop_back();
  return worker;
}

}  // namespace millrace::nodes
