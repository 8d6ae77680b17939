#pragma once

#include "base/future.hpp"
#include "script/program.hpp"

namespace millrace::script {

/// Runs programs. JavaScript starts only when the first one is run.
class Runner {
 public:
  enum class Threads {
    /// Off the loop, so that a busy script delays no renewal and no other message.
    pool,
    /// On the loop itself, for a VirtualLoop.
    none,
  };

  Runner(Loop& loop, Threads threads);
  ~Runner();

  Future<Outcome> run(const Program& program, Scope scope);
};

}  // namespace millrace::script
