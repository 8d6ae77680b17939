#pragma once

#include <span>

#include "broker/queue/content.hpp"
#include "broker/queue/lineup.hpp"

namespace millrace::broker {

/// Twenty digits, as AWS's have.
std::string sequence_number_of(Position position);

/// Shows messages as a receive does, with the attributes that were asked for.
class Presenter {
 public:
  /// What is passed outlives it.
  Presenter(std::span<const std::string> attribute_names, std::span<const std::string> system_attribute_names,
            std::string_view sender_id, bool fifo);

  /// All but the receipt handle.
  sqs::ReceivedMessage present(const Message& message, const Content& content) const;

 private:
  bool wants_attribute(std::string_view name) const;
  bool wants_system(std::string_view name) const;
  sqs::SystemAttributes system_attributes(const Message& message, const Content& content) const;

  std::span<const std::string> attribute_names_;
  std::span<const std::string> system_attribute_names_;
  bool all_system_;
  std::string_view sender_id_;
  bool fifo_;
};

}  // namespace millrace::broker
