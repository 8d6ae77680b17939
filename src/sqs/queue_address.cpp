#include "sqs/queue_address.hpp"

#include "aws/regions.hpp"
#include "base/text.hpp"
#include "net/url.hpp"
#include "sqs/validation.hpp"

namespace millrace::sqs {
namespace {

std::optional<QueueAddress> parse_queue_arn(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() != 6 || (parts[2] != "sqs" && parts[2] != "sqs-fips") || !is_plain_name(parts[4]))
    return std::nullopt;
  return QueueAddress{.form = QueueAddress::Form::arn,
                      .name = std::string(parts[5]),
                      .account = std::string(parts[4]),
                      .region = std::string(aws::is_region(parts[3]) ? parts[3] : ""),
                      .fips = parts[2] == "sqs-fips"};
}

std::optional<QueueAddress> parse_queue_url(std::string_view text) {
  try {
    const net::Url url = net::parse_url(text);
    std::vector<std::string_view> segments = split(net::path_of(url.target), '/');
    std::erase(segments, "");
    if (segments.empty()) return std::nullopt;
    aws::HostFacts host = aws::read_host(url.origin.host);
    return QueueAddress{.form = QueueAddress::Form::url,
                        .name = std::string(segments.back()),
                        .account = std::string(segments.size() > 1 ? segments[segments.size() - 2] : ""),
                        .region = std::move(host.region),
                        .fips = host.fips};
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<QueueAddress> parse_queue_address(std::string_view text) {
  text = trim(text);
  std::optional<QueueAddress> address = QueueAddress{.name = std::string(text)};
  if (text.starts_with("arn:")) address = parse_queue_arn(text);
  if (text.contains("://")) address = parse_queue_url(text);
  return address && !check_queue_name(address->name, address->is_fifo()) ? address : std::nullopt;
}

}  // namespace millrace::sqs
