#include "admin/server/api.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace millrace::admin {
namespace {

/// What AWS refuses is a 502, so that 401 and 403 always mean the console's own lock.
int status_for(ErrorType type) {
  using enum ErrorType;
  switch (type) {
    case invalid_request:
    case invalid_message:
    case decode:
    case configuration:
    case script: return 400;
    case queue_not_found:
    case not_found: return 404;
    case queue_conflict: return 409;
    case message_too_large:
    case limit: return 413;
    case storage:
    case internal: return 500;
    case cancelled: return 503;
    default: return 502;
  }
}

void write_fault_parts(JsonWriter& out, std::string_view type, std::string_view message, std::string_view solution) {
  out.begin_object().member("type", type).member("message", message).member("solution", solution).end_object();
}

Error bad_argument(std::string_view name, std::string_view wanted) {
  return {ErrorType::invalid_request, fmt::format("`{}` must be {}", name, wanted)};
}

}  // namespace

Refusal::Refusal(const Error& error)
    : Refusal(status_for(error.type), name_of(error.type), error.message, error.solution) {}

net::HttpResponse Refusal::response() const {
  JsonWriter out;
  write_fault_parts(out.begin_object().key("error"), type, message, solution);
  net::HttpResponse response = json_response(status, out.end_object().take());
  if (status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

Refusal read_only_refusal() {
  return {403, "Read Only", "this console is read-only", "Start Millrace without --read-only to do this."};
}

net::HttpResponse json_response(int status, std::string body) {
  return {status, {{"Content-Type", "application/json"}, {"Cache-Control", "no-store"}}, std::move(body)};
}

void write_fault(JsonWriter& out, const Error& error) {
  write_fault_parts(out, name_of(error.type), error.message, error.solution);
}

Value Arguments::of_kind(std::string_view name, Value::Kind kind) const {
  Value value = fields_.value(name);
  if (value.kind() != kind) throw bad_argument(name, describe(kind));
  return value;
}

std::string Arguments::text(std::string_view name) const {
  return std::string(of_kind(name, Value::Kind::string).bytes());
}

std::optional<std::string> Arguments::optional_text(std::string_view name) const {
  return has(name) && !text(name).empty() ? std::optional(text(name)) : std::nullopt;
}

bool Arguments::flag(std::string_view name) const {
  return of_kind(name, Value::Kind::boolean).bytes() == "true";
}

std::uint64_t Arguments::number(std::string_view name, std::uint64_t least, std::uint64_t most) const {
  const std::optional<std::uint64_t> number = parse_number<std::uint64_t>(of_kind(name, Value::Kind::number).bytes());
  if (!number || *number < least || *number > most) {
    throw bad_argument(name, fmt::format("a whole number from {} to {}", least, most));
  }
  return *number;
}

Arguments Arguments::object(std::string_view name) const {
  return Arguments(of_kind(name, Value::Kind::object));
}

std::vector<Arguments> Arguments::objects(std::string_view name) const {
  std::vector<Arguments> all;
  for (const Value& element : of_kind(name, Value::Kind::array).elements()) all.emplace_back(element);
  return all;
}

std::map<std::string, std::string> Arguments::texts(std::string_view name) const {
  std::map<std::string, std::string> all;
  if (!has(name)) return all;
  for (const auto& [key, value] : of_kind(name, Value::Kind::object).members()) {
    if (!value.is_string()) throw bad_argument(name, "an object of strings");
    all.emplace(key, value.bytes());
  }
  return all;
}

}  // namespace millrace::admin
