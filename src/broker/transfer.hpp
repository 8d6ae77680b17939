#pragma once

#include "broker/registry.hpp"

namespace millrace::broker {

// Each of these moves a message from one queue to another within one commit, and gives the number of bytes moved. If
// it throws, as for want of room, nothing has changed. The caller settles the source.

/// The message keeps its id, its times and its receive count.
std::size_t dead_letter(const Registry& queues, HostedQueue& source, Message& message, HostedQueue& target,
                        WallTime now);

/// The message starts a new life. With no `destination_arn` it goes to the queue that it was dead-lettered from;
/// if there is no such queue, the Error's `aws_code` is the reason that a move task gives.
std::size_t redrive(const Registry& queues, HostedQueue& source, Message& message, std::string_view destination_arn,
                    WallTime now);

/// Throws unless both are FIFO or both are standard.
void require_same_type(const HostedQueue& source, const HostedQueue& destination);

/// How much to move before letting the loop and the disk catch up.
class TransferBudget {
 public:
  void spend(std::size_t bytes) {
    ++messages_;
    bytes_ += bytes;
  }
  bool untouched() const { return messages_ == 0; }
  bool spent() const { return messages_ >= 1000 || bytes_ >= std::size_t{4} << 20U; }

 private:
  std::size_t messages_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace millrace::broker
