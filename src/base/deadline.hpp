#pragma once

#include "base/task_group.hpp"

namespace millrace {

/// Waits for the group's tasks, and cancels those that still run at `deadline`.
inline Task<> join_by(Loop& loop, TaskGroup& group, Time deadline) {
  Timer overdue(loop, [&group] { group.cancel(); });
  overdue.start_at(deadline);
  co_await group.join();
}

}  // namespace millrace
