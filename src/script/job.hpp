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
};

using SharedJob = std::shared_ptr<Job>;

}  // namespace millrace::script
