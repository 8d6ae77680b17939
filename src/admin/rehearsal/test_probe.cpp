#include "admin/rehearsal/test_probe.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "admin/rehearsal/shown_settings.hpp"

namespace millrace::admin {
namespace {

/// Those that are known not to are listed, so that a new node needs a mock until somebody says otherwise.
bool reaches_outside(const engine::StepDefinition& step) {
  return has_side_effects(step) && step.type->category != "SQS" && step.type->category != "Output";
}

template <class T>
const T* entry_named(const engine::Entries<T>& entries, const std::string& name) {
  const auto found = std::ranges::find(entries, name, &std::pair<std::string, T>::first);
  return found == entries.end() ? nullptr : &found->second;
}

}  // namespace

const engine::Mock* TestProbe::next_mock(const std::string& id) {
  const engine::OneOrMore<engine::Mock>* mocks = entry_named(test_.mocks, id);
  return mocks == nullptr ? nullptr : &mocks->at(std::min(mocks_used_[id]++, mocks->size() - 1));
}

std::optional<engine::Ending> TestProbe::stand_in(std::string_view /*pipeline*/, engine::Call& call) {
  const engine::StepDefinition& step = call.step;
  const bool is_mocked = entry_named(test_.mocks, step.id) != nullptr;
  if (++attempts_ > max_attempts) {
    recording_.fault = fmt::format(
        "it was stopped after {} attempts at steps; look for messages that go round in a "
        "circle, or give it less input or a shorter `run_for`",
        max_attempts);
  } else if (!is_mocked && reaches_outside(step)) {
    recording_.fault =
        fmt::format("the `{}` step on line {} would reach outside the test; {}", step.type->name, step.at.line,
                    step.id.empty() ? "give it an `id`, and that a result under `mocks`"
                                    : fmt::format("add `mocks: {{{}: {{result: ...}}}}`", step.id));
  }
  if (recording_.fault) return engine::Ending::finished();

  const bool is_watched = entry_named(test_.expect.calls, step.id) != nullptr;
  if (is_watched || is_mocked) {
    // A template that would fail the real step fails its mock too.
    const Value settings = shown_settings(call);
    if (is_watched) {
      recording_.calls[step.id].push_back(
          settings.member("body") ? settings : engine::with_member(settings, "body", call.message.body()));
    }
  }
  const engine::Mock* mock = next_mock(step.id);
  if (mock == nullptr) return std::nullopt;
  if (mock->error) {
    throw Error(mock->error->type, mock->error->message, "", mock->error->aws_code).answered(mock->error->status);
  }
  if (mock->result) call.give(*mock->result);
  return mock->drop ? engine::Ending::dropped() : engine::Ending::next();
}

void TestProbe::ended(std::string_view pipeline, std::string_view message_id, const engine::Ending& ending) {
  const auto [place, is_new] =
      places_.emplace(std::pair<std::string, std::string>(pipeline, message_id), last_runs_.size());
  if (is_new) last_runs_.push_back({std::string(pipeline), std::string(message_id)});
  last_runs_[place->second].ending = ending;
  if (!ending.failure) return;
  recording_.last_failure = *ending.failure;
  // A script's time is real time, and each redelivery would take as long again.
  script_hung_ = script_hung_ || (ending.failure->error.type == ErrorType::script_timeout &&
                                  entry_named(test_.mocks, ending.failure->step) == nullptr);
}

}  // namespace millrace::admin
