#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include <fmt/core.h>

#include "base/error.hpp"
#include "cli/command_line.hpp"

namespace millrace::cli {
namespace {

constexpr std::string_view starter_file =
    R"yaml(# Orders come in over HTTP, wait on a queue, and are priced by a worker.

# With no connection, queues live on the embedded broker. To use Amazon SQS, add this and run `millrace apply`:
# connections:
#   default: {region: eu-west-1}

queues:
  orders:
    dead_letter: {queue: orders-dead, after: 5}
  orders-dead: {retention: 14d}

pipelines:
  intake:
    trigger:
      http: {path: /orders}
    steps:
      - function: |
          if (!(body.total > 0)) throw new Error("total must be positive");
      - sqs_send: {queue: orders}

  worker:
    trigger:
      sqs: {queue: orders}
    steps:
      - set: {tax: Math.round(body.total * 20) / 100}
      - print

tests:
  an order is priced:
    pipeline: intake
    also_run: [worker]
    input: {body: {id: 1, total: 50}}
    expect:
      reply: 200
      printed: [{id: 1, total: 50, tax: 10}]

  an order with no total is refused:
    pipeline: intake
    input: {body: {id: 2}}
    expect:
      reply: 422
      error: {message: total must be positive}
      sent: {orders: []}
)yaml";

struct InitOptions {
  void declare(Command& command) { command.option("FILE", "", file, "The file to create"); }

  std::string file = "millrace.yaml";
};

void create_starter(const std::string& path) {
  // With `x`, nothing that exists is opened: not a file that appears just now, and not the target of a link.
  std::FILE* file = std::fopen(path.c_str(), "wx");
  if (file == nullptr) {
    const int cause = errno;
    throw Error(ErrorType::configuration,
                fmt::format("cannot create {}: {}", path, std::generic_category().message(cause)),
                cause == EEXIST ? "It is left as it is; give another name, as in `millrace init other.yaml`."
                                : "Check that its folder exists, and that you may write there.");
  }
  const bool written = std::fwrite(starter_file.data(), 1, starter_file.size(), file) == starter_file.size();
  if (std::fclose(file) == 0 && written) return;
  std::remove(path.c_str());
  throw Error(ErrorType::storage, "cannot write " + path, "Check the disk's free space.");
}

ExitStatus init(const InitOptions& options) {
  std::error_code ignored;
  const std::string path = std::filesystem::is_directory(options.file, ignored)
                               ? (std::filesystem::path(options.file) / InitOptions().file).string()
                               : options.file;
  create_starter(path);
  fmt::print(R"(Created {0}. Next:

  millrace test {0}
  millrace run {0}
  curl http://127.0.0.1:8080/orders -d '{{"id": 1, "total": 50}}'
)",
             path);
  return success;
}

}  // namespace

void add_init(Command& root) {
  root.add("init", "Create a starter file", init);
}

}  // namespace millrace::cli
