#pragma once

#include <memory>
#include <span>
#include <vector>

#include "script/job.hpp"
#include "script/progress.hpp"

namespace millrace::script {

/// One thread's JavaScript. It starts at the first job, and starts afresh after a script has run out of memory.
class Vm {
 public:
  explicit Vm(Progress& progress);
  ~Vm();

  /// The outcomes of the first jobs: of at least one, unless `progress` says to stop.
  std::vector<Outcome> run(std::span<const SharedJob> jobs);
  /// For when there is nothing to do: lets go of destroyed programs, and of garbage.
  void tidy();
  std::size_t compiled_programs() const;

 private:
  class Runtime;

  Progress& progress_;
  std::unique_ptr<Runtime> runtime_;
};

}  // namespace millrace::script
