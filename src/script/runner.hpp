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

  /// A spare thread ends once it has been idle for `linger`.
  Runner(Loop& loop, Threads threads, Duration linger = 5s);
  /// Stops the scripts that are running. Their futures fail as cancelled.
  ~Runner();

  /// A script's failure is in the outcome. The program may be destroyed, and the future dropped, at any time.
  Future<Outcome> run(const Program& program, Scope scope);

  struct Stats {
    std::size_t threads = 0;
    /// Scripts that have run so long that they were given a thread to themselves, or wait for one.
    std::size_t slow_scripts = 0;
    /// Summed over the threads.
    std::size_t compiled_programs = 0;
  };
  Stats stats() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace millrace::script
