#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/orders.hpp"
#include "pipeline/settings.hpp"

namespace millrace::bench {

/// Numbered orders that look as SQS's messages do, and a record of what became of each. Messages are put together from
/// a pool of parts, so that serving them costs little.
class Backlog {
 public:
  explicit Backlog(const Settings& settings);

  /// So many more are on the queue. On a FIFO queue, all arrive at once.
  void arrive(std::size_t count);
  bool can_serve() const;
  /// The reply to a ReceiveMessage.
  std::string serve(std::size_t most, bool with_attributes);
  void mark_deleted(std::string_view receipt_handle);
  /// Checks that it is one of the orders, with the right tax.
  void mark_relayed(std::string_view body);

  std::string md5_of_attributes;
  std::size_t arrived = 0;
  std::size_t deleted = 0;
  std::size_t relayed = 0;
  /// Deleted while their relay had not been confirmed.
  std::size_t deleted_unrelayed = 0;
  std::size_t repeats = 0;
  std::size_t corrupt = 0;

 private:
  /// An order but for its number.
  struct Shape : OrderText {
    std::string escaped_tail;
    std::string handle_tail;
    std::string id_tail;
  };
  struct Order {
    std::string md5;
    bool deleted = false;
    bool relayed = false;
  };
  /// Group `g` has every order whose number leaves `g` when it is divided by the number of groups.
  struct Group {
    std::size_t next = 0;
    std::size_t in_flight = 0;
  };

  void make_attributes(std::size_t count);
  void append_message(std::string& reply, std::size_t number, bool with_attributes) const;
  const Shape& shape_of(std::size_t number) const { return shapes_[number % shapes_.size()]; }
  /// The size of the backlog if `text` has no order's number after `mark`.
  std::size_t number_after(std::string_view mark, std::string_view text) const;

  std::vector<Shape> shapes_;
  std::vector<Order> orders_;
  std::size_t served_ = 0;
  std::vector<Group> groups_;
  std::deque<std::size_t> unlocked_;
  /// As members of a message. The system's are left open for those of a FIFO queue.
  std::string attributes_;
};

}  // namespace millrace::bench
