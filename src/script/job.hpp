#pragma once

#include <memory>

#include "base/future.hpp"
#include "script/plan.hpp"

namespace millrace::script {

/// One message for one program. A script has no effect but its outcome, so a job may be started again at any time.
struct Job {
  std::shared_ptr<const Plan> plan;
  Scope scope;
  /// Only the loop may touch it.
  Promise<Outcome> promise;
  /// An operation that overran its timeout on an earlier start, and could not be stopped. Only those before it run.
  std::optional<std::size_t> overdue;
  /// The pool's, under its lock: the jobs queued after this one may be slow, so it should not wait for them.
  bool ends_batch = false;
  /// The pool's too: it has once been stopped for holding up a thread.
  bool was_stopped = false;
};

using SharedJob = std::shared_ptr<Job>;

}  // namespace millrace::script
