#pragma once

#include "admin/triage/scan.hpp"
#include "cli/command_line.hpp"
#include "net/io_loop.hpp"
#include "script/runner.hpp"

namespace millrace::admin {
class Operations;
}

namespace millrace::engine {
struct Definition;
}

namespace millrace::cli {

/// What every `queue` command takes.
struct QueueOptions {
  void declare_queue(Command& command);
  /// Where the queues are, and `--json`.
  void declare_common(Command& command);

  std::string queue;
  bool create = false;
  bool json = false;

  std::string endpoint;
  std::string data;
  bool local = false;
  bool aws = false;
  std::string region;
  std::string profile;
  std::string role_arn;
  std::string file;
  std::string connection;
};

/// One `queue` command's way to its queues.
class Session {
 public:
  /// Makes no call. Throws a `configuration` Error for options that do not fit together.
  explicit Session(const QueueOptions& options);
  ~Session();

  /// Runs the loop until `work` ends.
  ExitStatus run(Task<ExitStatus> work);

  net::IoLoop& loop() { return loop_; }
  script::Runner& scripts() { return scripts_; }
  sqs::Api& api() { return *api_; }
  /// `at http://127.0.0.1:9324`, `in ./millrace-data`
  const std::string& whereabouts() const { return whereabouts_; }

  /// Of a key of the file's `queues`, or of a name, URL or ARN. With `create`, a queue that is missing is made.
  Task<std::string> url_of(std::string queue, bool create = false);
  /// The command's own queue.
  Task<admin::QueueAccess> open();
  /// In name order.
  Task<std::vector<std::string>> list(std::string prefix);

 private:
  void connect_to_target();
  void open_folder();
  void connect_to_endpoint(const std::string& endpoint);
  std::string address_of(const std::string& queue) const;
  Task<std::string> advice_on_missing(std::string name);

  const QueueOptions& options_;
  net::IoLoop loop_;
  script::Runner scripts_;
  std::shared_ptr<const engine::Definition> file_;
  std::shared_ptr<sqs::Api> api_;
  /// Null if the broker is in this process.
  std::shared_ptr<sqs::RemoteClient> client_;
  /// If the broker is in this process: its folder's record of failures.
  std::unique_ptr<admin::Operations> operations_;
  std::unique_ptr<admin::Inspector> inspector_;
  std::string whereabouts_;
  bool at_default_endpoint_ = false;
};

/// The last segment of a queue's URL.
std::string queue_name(std::string_view url);

/// Throws a `configuration` Error if the number of `option` is outside the range.
void require_range(std::string_view option, std::int64_t number, std::int64_t lowest, std::int64_t highest = INT32_MAX);
/// The same for a duration of at most `longest`. Gives it in whole seconds, rounded up.
int whole_seconds(std::string_view option, Duration duration, Duration longest);

/// `Options` is QueueOptions with `declare(Command&)` and `Task<ExitStatus> run(Session&) const`.
template <class Options>
void add_queue_command(Command& parent, const std::string& name, const std::string& summary) {
  parent.add<Options>(name, summary, [](const Options& options) {
    Session session(options);
    return session.run(options.run(session));
  });
}

void add_overview_commands(Command& parent);
void add_sending_commands(Command& parent);
void add_receive_command(Command& parent);
void add_sweeping_commands(Command& parent);
void add_purge_command(Command& parent);

}  // namespace millrace::cli
