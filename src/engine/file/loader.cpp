#include "engine/file/loader.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/file.hpp"
#include "base/text.hpp"
#include "engine/file/variables.hpp"

namespace millrace::engine {
namespace {

/// Another program may create it on the embedded broker, but a name close to a key is a slip of the hand.
void report_unlisted_queue(std::string_view name, const Check& check) {
  if (const std::optional<std::string_view> nearest = nearest_name(name, check.loader.file.queue_keys())) {
    check.error("queue", fmt::format("`queues` has no `{}`; did you mean `{}`? If not, add it there", name, *nearest));
  } else {
    check.warn("queue",
               fmt::format("`queues` has no `{}`, so Millrace will not create it on the embedded broker; add it "
                           "there, or add the connection that it is on",
                           name));
  }
}

}  // namespace

Loader::StepScope::StepScope(Loader& loader, StepDefinition& step) : loader_(loader) {
  if (++loader.steps_read_ > max_steps || loader.open_steps_.size() >= max_step_depth) {
    throw Error(ErrorType::limit,
                fmt::format("with its operations written out, a file may have {} steps, nested {} deep; "
                            "split it",
                            max_steps, max_step_depth));
  }
  if (loader.open_steps_.empty()) {
    step.number = fmt::format("{}{}", loader.pipeline.number_prefix, ++loader.pipeline.top_level_steps);
  } else {
    OpenStep& parent = loader.open_steps_.back();
    step.number = fmt::format("{}.{}", parent.definition->number, ++parent.children);
  }
  step.handles_an_error = loader.pipeline.in_error_handler;
  loader.open_steps_.push_back({&step});
}

void Loader::report_at(Position at, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    // A solution that merely comes with the type adds nothing to a position.
    const bool has_own_solution = error.solution != Error(error.type, "").solution;
    problems.error(at, has_own_solution ? fmt::format("{}. {}", error.message, error.solution) : error.message);
  }
}

std::string Loader::expand(std::string_view text) const {
  return expand_variables(text, environment_);
}

std::size_t Loader::add_arguments(const std::vector<std::string>& expressions) {
  if (open_steps_.empty())
    throw Error(ErrorType::configuration, "only a step's settings can hold `{{ }}`; use a constant");
  std::vector<std::string>& arguments = open_steps_.back().definition->arguments;
  arguments.insert(arguments.end(), expressions.begin(), expressions.end());
  return arguments.size() - expressions.size();
}

bool Loader::is_inside(std::string_view type) const {
  return std::ranges::any_of(open_steps_, [&](const OpenStep& step) {
    return step.definition->type->name == type && step.definition->handles_an_error == pipeline.in_error_handler;
  });
}

std::string Loader::include(const std::string& path) {
  const std::filesystem::path whole = std::filesystem::path(file.folder) / path;
  file.included_files.insert(whole.string());
  std::string content(without_byte_order_mark(read_file(whole)));
  pipeline.fingerprint += content;
  return content;
}

std::optional<Placement> Loader::use_queue(QueueUse use, const Check& check) {
  check_connection_name(use.connection, check);
  std::optional<Placement> placement;
  if (use.queue.value_or("").empty()) {
    // It could be any queue on any connection.
    for (const ConnectionDefinition& connection : file.connections) pipeline.fingerprint += connection.fingerprint;
    for (const QueueDefinition& queue : file.queues) pipeline.fingerprint += queue.fingerprint;
  } else {
    report_at(check.position_of("queue"), [&] { placement = file.place(*use.queue, use.connection); });
    if (!placement) return std::nullopt;
    pipeline.fingerprint += placement->fingerprint();
    if (placement->queue == nullptr && placement->is_embedded() && !file.local) {
      report_unlisted_queue(*use.queue, check);
    } else if (file.find_queue(*use.queue) != nullptr && !use.connection.empty() &&
               file.connection_for(use.connection, !placement->queue->is_managed()) != placement->connection) {
      check.error("connection",
                  fmt::format("`{}` is on another connection; set `connection` under `queues` instead", *use.queue));
    }
  }
  pipeline.queue_uses.push_back(std::move(use));
  return placement;
}

std::optional<std::string> Loader::claim(const std::string& resource) {
  const auto [owner, is_new] = claims_.emplace(resource, pipeline.name);
  return is_new ? std::nullopt : std::optional(owner->second);
}

}  // namespace millrace::engine
