#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/background_thread.hpp"
#include "base/task_group.hpp"
#include "net/socket.hpp"

namespace millrace::net {

/// Opens connections to one host. Its name is looked up off the loop, once for all callers, and again when the
/// answer is old; meanwhile, and if that fails, the old answer serves.
class Dialer {
 public:
  Dialer(IoLoop& loop, Address address);

  /// Tries each of the host's addresses in turn, starting with the last that worked.
  Task<std::unique_ptr<Stream>> dial(Time deadline);
  /// Destroying it then would wait for the answer.
  bool is_looking_up() const { return lookup_.size() > 0; }

 private:
  Task<> refresh();
  Task<> first_answer();

  IoLoop& loop_;
  Address address_;
  std::vector<SocketAddress> peers_;
  std::size_t favourite_ = 0;
  Time fresh_until_;
  std::optional<Error> failure_;
  std::optional<BackgroundThread> thread_;
  TaskGroup lookup_;
};

}  // namespace millrace::net
