#include <fmt/core.h>

#include "admin/provisioning/plan.hpp"
#include "base/json_writer.hpp"

namespace millrace::admin {
namespace {

struct ActionWords {
  char sign;
  std::string_view verb;
};

ActionWords words_for(QueueChange::Action action) {
  switch (action) {
    case QueueChange::Action::create: return {'+', "create"};
    case QueueChange::Action::update: return {'~', "update"};
    case QueueChange::Action::refuse: break;
  }
  return {'!', "refuse"};
}

void write_lines(JsonWriter& json, std::string_view name, const std::vector<std::string>& lines) {
  json.key(name).begin_array();
  for (const std::string& line : lines) json.value(line);
  json.end_array();
}

}  // namespace

std::string plan_text(const Plan& plan) {
  using enum QueueChange::Action;
  if (plan.changes.empty()) return fmt::format("No changes: {} up to date.\n", plan.unchanged);
  std::string text;
  std::string_view connection;
  for (const QueueChange& change : plan.changes) {
    if (std::exchange(connection, change.connection) != change.connection) {
      text += fmt::format("connection {} ({})\n", change.connection, change.endpoint);
    }
    const ActionWords words = words_for(change.action);
    text += fmt::format("  {} {} {}\n", words.sign, words.verb, change.queue->name);
    for (const std::string& detail : change.details) text += fmt::format("      {}\n", detail);
    if (!change.warning.empty()) text += fmt::format("      warning: {}\n", change.warning);
  }
  for (const std::string& note : plan.notes) text += fmt::format("note: {}\n", note);
  const std::string refused = plan.count(refuse) == 0 ? "" : fmt::format(", {} refused", plan.count(refuse));
  return text + fmt::format("{} to create, {} to update, {} up to date{}.\n", plan.count(create), plan.count(update),
                            plan.unchanged, refused);
}

std::string plan_json(const Plan& plan) {
  JsonWriter json;
  json.begin_object().key("changes").begin_array();
  for (const QueueChange& change : plan.changes) {
    json.begin_object()
        .member("connection", change.connection)
        .member("queue", change.queue->name)
        .member("action", words_for(change.action).verb);
    write_lines(json, "details", change.details);
    if (!change.warning.empty()) json.member("warning", change.warning);
    json.end_object();
  }
  json.end_array();
  write_lines(json, "notes", plan.notes);
  return json.end_object().take();
}

}  // namespace millrace::admin
