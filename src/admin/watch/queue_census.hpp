#pragma once

#include <map>

#include "admin/subject.hpp"
#include "base/semaphore.hpp"
#include "base/task_group.hpp"
#include "broker/requests.hpp"
#include "engine/file/definition.hpp"

namespace millrace::admin {

struct QueueCount {
  /// Empty for the embedded broker, whose queues alone have `stats` and an `oldest_age`.
  std::string connection;
  broker::QueueSummary summary;
  /// Why its depth is unknown, if it is.
  std::optional<Error> error;
};

/// The depths of the embedded broker's queues and of the file's others. AWS bills for asking, so it is asked only
/// while somebody looks, and then at most twice a minute.
class QueueCensus {
 public:
  static constexpr Duration lifetime = 30s;
  /// After this, a slow answer is left for the next look.
  static constexpr Duration longest_wait = 1s;

  explicit QueueCensus(const Subject& subject) : subject_(subject), at_once_(subject.loop, 16), calls_(subject.loop) {}

  Task<std::vector<QueueCount>> take();
  /// After a change, which its maker expects to see.
  void expire(const std::string& connection, const std::string& name);

 private:
  struct Remote {
    QueueCount count;
    engine::Placement placement;
    /// What `placement` points into.
    std::shared_ptr<const engine::Definition> file;
    Time fresh_until;
    bool asking = false;
  };
  using Remotes = std::map<std::pair<std::string, std::string>, std::shared_ptr<Remote>>;

  void follow(std::shared_ptr<const engine::Definition> file);
  void ask_where_stale();
  Task<> ask(std::shared_ptr<Remote> remote, Task<broker::QueueSummary> call);

  const Subject& subject_;
  std::shared_ptr<const engine::Definition> file_;
  Remotes remotes_;
  Time wait_until_;
  Semaphore at_once_;
  TaskGroup calls_;
};

}  // namespace millrace::admin
