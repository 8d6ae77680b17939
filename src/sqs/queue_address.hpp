#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace millrace::sqs {

/// What a queue's name, URL or ARN says about it. What it does not say is empty.
struct QueueAddress {
  enum class Form { name, url, arn };

  Form form = Form::name;
  std::string name;
  std::string account;
  std::string region;
  bool fips = false;

  bool is_fifo() const { return name.ends_with(".fifo"); }
};

/// Nothing if `text` is none of the three.
std::optional<QueueAddress> parse_queue_address(std::string_view text);

}  // namespace millrace::sqs
