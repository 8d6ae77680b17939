#include "script/runner.hpp"

#include "script/pool.hpp"
#include "script/vm.hpp"

namespace millrace::script {

struct Runner::State {
  explicit State(Loop& owner) : loop(owner) {}

  Loop& loop;
  std::optional<Pool> pool;
  // These serve where there is no pool.
  Progress progress;
  Vm vm{progress};
};

Runner::Runner(Loop& loop, Threads threads, Duration linger) : state_(std::make_unique<State>(loop)) {
  if (threads == Threads::pool) state_->pool.emplace(loop, linger);
}

Runner::~Runner() = default;

Future<Outcome> Runner::run(const Program& program, Scope scope) {
  SharedJob job = std::make_shared<Job>(program.plan(), std::move(scope), Promise<Outcome>(state_->loop));
  Future<Outcome> future = job->promise.future();
  if (state_->pool) {
    state_->pool->add(std::move(job));
  } else {
    job->promise.set(std::move(state_->vm.run({&job, 1}).front()));
  }
  return future;
}

Runner::Stats Runner::stats() const {
  return state_->pool ? state_->pool->stats() : Stats{.compiled_programs = state_->vm.compiled_programs()};
}

}  // namespace millrace::script
