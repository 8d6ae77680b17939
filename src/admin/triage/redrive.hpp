#pragma once

#include "admin/triage/sweep.hpp"

namespace millrace::admin {

struct RedriveOptions {
  /// With none, each message goes back to the queue that dead-lettered it.
  std::optional<std::string> destination_url;
  /// If set, it is given the messages that would be moved, and none is.
  Sweep::Action dry_run;
};

/// Runs a `taking` sweep, and moves what it chooses. On the embedded broker a message that needs no repair moves
/// atomically; any other is removed only once its send is confirmed. A message that cannot be moved is counted and
/// stays; a queue that cannot be sent to ends the sweep.
Task<> redrive(Sweep& sweep, RedriveOptions options);

}  // namespace millrace::admin
