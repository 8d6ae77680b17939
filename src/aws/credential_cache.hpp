#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "aws/clock.hpp"
#include "aws/credentials.hpp"
#include "base/task_group.hpp"

namespace millrace::aws {

/// Keeps credentials fresh. One fetch serves all callers; it starts well before they expire, and until they do,
/// nobody waits for it. A failure is given to callers for a while before the next try.
class CredentialCache {
 public:
  using Fetch = std::function<Task<Credentials>()>;
  using Shared = std::shared_ptr<const Credentials>;

  CredentialCache(Loop& loop, const Clock& clock, Fetch fetch)
      : loop_(loop), clock_(clock), fetch_(std::move(fetch)), renewal_(loop) {}

  Task<Shared> get();
  /// A server refused `refused`: the next `get` fetches new ones, unless that has just been tried.
  void reject(const Shared& refused);

 private:
  Task<> renew();
  void keep(Credentials credentials);

  Loop& loop_;
  const Clock& clock_;
  Fetch fetch_;
  Shared current_;
  Time usable_until_;
  Time renew_at_;
  Time next_rejection_at_;
  std::optional<Error> failure_;
  int failures_ = 0;
  TaskGroup renewal_;
};

}  // namespace millrace::aws
