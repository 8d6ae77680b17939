#include "pipeline/backlog.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <fmt/format.h>

#include "base/digest.hpp"
#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "sqs/message.hpp"

namespace millrace::bench {
namespace {

constexpr std::string_view handle_head = "AQEB";

}  // namespace

Backlog::Backlog(const Settings& settings) : orders_(settings.count), groups_(settings.groups) {
  Random random(1);
  const std::size_t shapes = std::clamp<std::size_t>((std::size_t{1} << 20U) / settings.bytes, 31, 997);
  while (shapes_.size() < shapes) {
    const std::size_t bytes = settings.bytes + random.next() % (settings.most_bytes - settings.bytes + 1);
    const OrderText order = make_order(settings.shape, bytes, random);
    const std::string quoted = json_quoted(order.tail);
    std::string noise(300, '\0');
    for (char& byte : noise) byte = static_cast<char>(random.next());
    shapes_.push_back({order, quoted.substr(1, quoted.size() - 2), to_base64(noise),
                       format_uuid(random.uuid()).substr(number_digits)});
  }
  for (std::size_t number = 0; number < orders_.size(); ++number) {
    orders_[number].md5 = to_hex(md5(fmt::format("{}{:08}{}", body_head, number, shape_of(number).tail)));
  }
  make_attributes(settings.attributes);
}

void Backlog::make_attributes(std::size_t count) {
  sqs::MessageAttributes attributes;
  std::vector<std::string> members;
  for (std::size_t index = 0; index < count; ++index) {
    const std::string name = fmt::format("attribute-{}", index);
    const sqs::MessageAttribute& attribute =
        attributes[name] = {index % 2 == 0 ? "String" : "Number", std::to_string(1'000'003 * (index + 1))};
    members.push_back(
        fmt::format(R"("{}":{{"DataType":"{}","StringValue":"{}"}})", name, attribute.data_type, attribute.value));
  }
  md5_of_attributes = sqs::md5_of_attributes(attributes);
  if (count > 0) {
    attributes_ = fmt::format(R"(,"MD5OfMessageAttributes":"{}","MessageAttributes":{{{}}})", md5_of_attributes,
                              join(members, ","));
  }
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  attributes_ += fmt::format(R"(,"Attributes":{{"SenderId":"AIDAEXAMPLESENDERID01","SentTimestamp":"{0}",)"
                             R"("ApproximateFirstReceiveTimestamp":"{0}","ApproximateReceiveCount":"1")",
                             now.time_since_epoch().count());
}

void Backlog::arrive(std::size_t count) {
  arrived += count;
  for (std::size_t group = 0; group < groups_.size(); ++group) unlocked_.push_back(groups_[group].next = group);
}

bool Backlog::can_serve() const {
  return groups_.empty() ? served_ < arrived : !unlocked_.empty();
}

std::string Backlog::serve(std::size_t most, bool with_attributes) {
  if (!can_serve()) return "{}";
  std::string reply;
  reply.reserve(most * (shapes_.front().escaped_tail.size() + attributes_.size() + 1024));
  reply = R"({"Messages":[)";
  for (std::size_t left = most; left > 0 && can_serve(); --left) {
    if (groups_.empty()) {
      append_message(reply, served_++, with_attributes);
      continue;
    }
    // As SQS does: as many of one group as it can, which then stays locked until they are all deleted.
    Group& group = groups_[unlocked_.front()];
    append_message(reply, group.next, with_attributes);
    ++group.in_flight;
    group.next += groups_.size();
    if (left == 1 || group.next >= orders_.size()) unlocked_.pop_front();
  }
  reply.back() = ']';
  reply += '}';
  return reply;
}

void Backlog::append_message(std::string& reply, std::size_t number, bool with_attributes) const {
  const Shape& shape = shape_of(number);
  const std::string digits = fmt::format("{:08}", number);
  reply.append(R"({"MessageId":")").append(digits).append(shape.id_tail);
  reply.append(R"(","ReceiptHandle":")").append(handle_head).append(digits).append(shape.handle_tail);
  reply.append(R"(","MD5OfBody":")").append(orders_[number].md5);
  reply.append(R"(","Body":"{\"id\":\"order-)").append(digits).append(shape.escaped_tail).append("\"");
  if (with_attributes) {
    reply.append(attributes_);
    if (!groups_.empty()) {
      reply.append(R"(,"MessageGroupId":"customer-)").append(std::to_string(number % groups_.size()));
      reply.append(R"(","MessageDeduplicationId":")").append(digits);
      reply.append(R"(","SequenceNumber":"188000000000)").append(digits).append("\"");
    }
    reply += '}';
  }
  reply += "},";
}

std::size_t Backlog::number_after(std::string_view mark, std::string_view text) const {
  const std::size_t place = text.find(mark);
  if (place == std::string_view::npos) return orders_.size();
  const std::optional<std::size_t> number = parse_number<std::size_t>(text.substr(place + mark.size(), number_digits));
  return number && *number < arrived ? *number : orders_.size();
}

void Backlog::mark_deleted(std::string_view receipt_handle) {
  const std::size_t number = number_after(handle_head, receipt_handle);
  if (number == orders_.size() || !receipt_handle.ends_with(shape_of(number).handle_tail)) {
    ++corrupt;
  } else if (std::exchange(orders_[number].deleted, true)) {
    ++repeats;
  } else {
    ++deleted;
    if (!orders_[number].relayed) ++deleted_unrelayed;
    if (groups_.empty()) return;
    Group& group = groups_[number % groups_.size()];
    if (--group.in_flight == 0 && group.next < orders_.size()) unlocked_.push_back(number % groups_.size());
  }
}

void Backlog::mark_relayed(std::string_view body) {
  constexpr std::string_view tax_mark = R"(,"tax":)";
  const std::size_t number = number_after(body_head, body);
  const std::size_t tax_place = body.rfind(tax_mark);
  if (number == orders_.size() || tax_place == std::string_view::npos) {
    ++corrupt;
    return;
  }
  const Shape& shape = shape_of(number);
  const std::string tax(body.substr(tax_place + tax_mark.size()));
  const std::string_view kept = std::string_view(shape.tail).substr(0, shape.tail.size() - 1);
  if (!body.substr(0, tax_place).ends_with(kept) || std::strtod(tax.c_str(), nullptr) != shape.total * 0.2) {
    ++corrupt;
  } else {
    ++(std::exchange(orders_[number].relayed, true) ? repeats : relayed);
  }
}

}  // namespace millrace::bench
