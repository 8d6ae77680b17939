#include "cli/queue/message_forms.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "admin/triage/selector.hpp"
#include "base/digest.hpp"
#include "base/json_writer.hpp"
#include "broker/settings.hpp"
#include "engine/attributes.hpp"

namespace millrace::cli {
namespace {

constexpr std::array<std::string_view, 3> state_names{"visible", "in_flight", "delayed"};
constexpr std::size_t short_body_bytes = 400;

std::string_view name_of_state(const admin::Found& found) {
  return state_names.at(static_cast<std::size_t>(found.state));
}

std::string value_as_text(const sqs::MessageAttribute& attribute) {
  return attribute.is_binary() ? to_base64(attribute.value) : attribute.value;
}

void write_dump_record(JsonWriter& json, const admin::Found& found) {
  const sqs::ReceivedMessage& message = found.message;
  const auto unless_empty = [&json](std::string_view name, std::string_view text) {
    if (!text.empty()) json.member(name, text);
  };
  json.begin_object().member("messageId", message.message_id).member("body", message.body);
  if (!message.attributes.empty()) {
    json.key("attributes").begin_object();
    for (const auto& [name, attribute] : message.attributes) {
      json.key(name).begin_object().member("type", attribute.data_type);
      json.member("value", value_as_text(attribute)).end_object();
    }
    json.end_object();
  }
  unless_empty("groupId", message.system.group_id);
  unless_empty("dedupId", message.system.dedup_id);
  unless_empty("traceHeader", message.system.trace_header);
  if (message.system.sent_at) json.member("sentAt", format_rfc3339(*message.system.sent_at));
  json.member("receiveCount", message.system.receive_count.value_or(0)).member("state", name_of_state(found));
  unless_empty("source", admin::source_of(message));
  unless_empty("receiptHandle", message.receipt_handle);
  if (!found.failure.empty()) {
    json.key("failure").begin_object();
    for (const auto& [name, text] : found.failure) json.member(name, text);
    json.end_object();
  }
  json.end_object();
}

sqs::MessageAttributes attributes_in(const Value& object) {
  for (const auto& [name, attribute] : object.members()) {
    if (attribute.kind() == Value::Kind::object && !(attribute.member("type") && attribute.member("value"))) {
      throw Error(ErrorType::decode, "an attribute lacks its `type` or its `value`",
                  R"(Write it as {"type": "String", "value": "text"}.)");
    }
  }
  return engine::attributes_from_value(object, {});
}

std::string shortened(std::string_view body) {
  if (body.size() <= short_body_bytes) return std::string(body);
  std::size_t end = short_body_bytes;
  while (end > 0 && (static_cast<unsigned char>(body[end]) & 0xC0U) == 0x80U) --end;
  return fmt::format("{}… ({} bytes; --json shows all)", body.substr(0, end), with_commas(body.size()));
}

}  // namespace

std::string dump_lines(std::span<const admin::Found> messages) {
  std::string lines;
  for (const admin::Found& found : messages) {
    JsonWriter json;
    json.reserve(found.message.body.size() + 256);
    write_dump_record(json, found);
    lines.append(json.take()).push_back('\n');
  }
  return lines;
}

bool is_dump_record(const Value& record) {
  constexpr std::array<std::string_view, 4> loaded{"body", "attributes", "groupId", "traceHeader"};
  if (!record.member("body")) return false;
  return (record.member("messageId") && record.member("receiveCount")) ||
         std::ranges::all_of(record.members(), [&](const auto& member) {
           return member.first == "messageId" || std::ranges::count(loaded, member.first) > 0;
         });
}

sqs::OutgoingMessage from_dump_record(const Value& record) {
  sqs::OutgoingMessage message;
  for (const auto& [name, value] : record.members()) {
    if (value.kind() == Value::Kind::null || value.bytes().empty()) continue;
    if (name == "body") message.body = value.bytes();
    if (name == "attributes") message.attributes = attributes_in(value);
    if (name == "groupId") message.group_id = value.bytes();
    if (name == "traceHeader") message.system_attributes["AWSTraceHeader"] = {"String", std::string(value.bytes())};
  }
  if (message.body.empty()) {
    throw Error(ErrorType::decode, "it has no `body`, though the first record was a dump's",
                "Load a dump by itself, and other records with `millrace queue send --from`.");
  }
  return message;
}

Listing::Listing(Form form) : form_(form), table_({{"ID"}, {"AGE", true}, {"RECEIVES", true}, {"STATE"}, {"GROUP"}}) {}

std::string Listing::show(std::span<const admin::Found> messages, WallTime now) {
  if (form_ == Form::json || messages.empty()) return dump_lines(messages);
  for (const admin::Found& found : messages) {
    const sqs::SystemAttributes& system = found.message.system;
    table_.add({printable(found.message.message_id), rough_duration(now - system.sent_at.value_or(now)),
                std::to_string(system.receive_count.value_or(0)), std::string(name_of_state(found)),
                printable(system.group_id)},
               notes_on(found));
  }
  return table_.take();
}

std::vector<std::string> Listing::notes_on(const admin::Found& found) const {
  const sqs::ReceivedMessage& message = found.message;
  std::vector<std::string> notes{form_ == Form::table ? message.body : shortened(message.body)};
  for (const auto& [name, attribute] : message.attributes) {
    notes.push_back(fmt::format("attribute {}: {}", name, value_as_text(attribute)));
  }
  if (const std::string_view source = admin::source_of(message); !source.empty()) {
    notes.push_back(fmt::format("dead letter from {}", source));
  }
  if (!found.failure.empty()) {
    const auto part = [&found](std::string_view name) { return broker::value_of(found.failure, name); };
    notes.push_back(fmt::format("failed at {} in pipeline {}{}{}: {}{}{}", part("time"), part("pipeline"),
                                part("step").empty() ? "" : ", step ", part("step"), part("type"),
                                part("message").empty() ? "" : ": ", part("message")));
  }
  for (std::string& note : notes) note = printable(note);
  return notes;
}

}  // namespace millrace::cli
