#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace millrace::cli {
namespace {

/// Carries a command's status out through CLI11's callbacks.
struct Finished {
  ExitStatus status;
};

/// The innermost command that was named, and how to spell it.
std::pair<const CLI::App*, std::string> chosen_command(const CLI::App& app) {
  const std::vector<CLI::App*> inner = app.get_subcommands();
  if (inner.empty()) return {&app, app.get_name()};
  const auto [command, words] = chosen_command(*inner.front());
  return {command, app.get_name() + " " + words};
}

std::string describe_misuse(const CLI::App& app, const CLI::ParseError& error) {
  const auto [command, words] = chosen_command(app);
  const std::vector<std::string> extras = command->remaining();
  std::string text = error.what();
  if (!extras.empty()) {
    std::vector<std::string> known;
    for (const CLI::App* inner : command->get_subcommands({})) known.push_back(inner->get_name());
    for (const CLI::Option* option : command->get_options()) known.push_back(option->get_name());
    const std::vector<std::string_view> names(known.begin(), known.end());
    const std::optional<std::string_view> nearest = nearest_name(extras.front(), names);
    text = fmt::format("`{}` is not known here{}", extras.front(),
                       nearest ? fmt::format("; did you mean `{}`?", *nearest) : "");
  }
  return fmt::format("{}: {}\nSee `{} --help`.", words, text, words);
}

/// CLI11 shows them only in the type's name, as `{a,b}`.
std::vector<std::string> choices_of(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  const std::size_t start = type.find('{');
  if (start == std::string::npos) return {};
  return CLI::detail::split(type.substr(start + 1, type.find('}') - start - 1), ',');
}

Outline outline_of(const CLI::App& app) {
  Outline outline{app.get_name(), app.get_description()};
  for (const CLI::Option* option : app.get_options()) {
    outline.options.push_back({option->get_lnames().empty() ? "" : "--" + option->get_lnames().front(),
                               option->get_description(), option->get_items_expected_max() > 0, choices_of(*option)});
  }
  for (const CLI::App* inner : app.get_subcommands({})) outline.commands.push_back(outline_of(*inner));
  return outline;
}

}  // namespace

Command Command::subcommand(const std::string& name, const std::string& summary) {
  app_->require_subcommand(1);
  CLI::App* inner = app_->add_subcommand(name, summary);
  inner->require_subcommand(0, 0);
  return Command(*inner);
}

void Command::argument(const std::string& name, std::string& to, const std::string& help) {
  app_->add_option(name, to, help)->type_name("")->required();
}

void Command::flag(const std::string& name, bool& to, const std::string& help) {
  app_->add_flag(name, to, help);
}

void Command::option(const std::string& name, const std::string& placeholder, std::string& to,
                     const std::string& help) {
  app_->add_option(name, to, help)->type_name(placeholder)->capture_default_str();
}

void Command::option(const std::string& name, const std::string& placeholder, std::vector<std::string>& to,
                     const std::string& help) {
  // Taken one by one, since CLI11 would split a value that looks like `[a,b]`.
  CLI::Option* option = app_->add_option(
                                name,
                                [&to](const CLI::results_t& values) {
                                  to = values;
                                  return true;
                                },
                                help)
                            ->type_name(placeholder)
                            ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (option->get_positional()) option->expected(0, -1)->allow_extra_args();
}

void Command::option(const std::string& name, const std::string& placeholder, int& to, const std::string& help) {
  app_->add_option(name, to, help)->type_name(placeholder)->default_str(to == 0 ? "" : std::to_string(to));
}

void Command::option(const std::string& name, Duration& to, const std::string& help) {
  const auto take = [name, &to](const std::string& text) {
    const std::optional<Duration> duration = parse_duration(text);
    if (!duration) throw CLI::ValidationError(name + " takes a duration, such as 500ms, 30s or 5m");
    to = *duration;
  };
  app_->add_option_function<std::string>(name, take, help)->type_name("DURATION")->default_str(format_duration(to));
}

void Command::choice(const std::string& name, std::string& to, const std::vector<std::string>& choices,
                     const std::string& help) {
  app_->add_option(name, to, help)
      ->type_name("")
      ->transform(CLI::IsMember(choices, CLI::ignore_case))
      ->capture_default_str();
}

Outline Command::program_outline() const {
  const CLI::App* root = app_;
  while (root->get_parent() != nullptr) root = root->get_parent();
  return outline_of(*root);
}

void Command::on_run(std::function<ExitStatus()> run) {
  app_->callback([run = std::move(run)] { throw Finished{run()}; });
}

int run_command_line(int argc, char** argv, const std::function<void(Command&)>& declare) {
  CLI::App app("Runs pipelines on Amazon SQS, or on its own durable broker.", "millrace");
  app.set_version_flag("--version", "millrace " MILLRACE_VERSION);
  Command root(app);
  declare(root);
  try {
    app.parse(argc, argv);
  } catch (const Finished& finished) {
    return finished.status;
  } catch (const CLI::Success& asked_for_text) {
    return app.exit(asked_for_text);
  } catch (const CLI::ParseError& misuse) {
    fmt::print(stderr, "{}\n", argc == 1 ? app.help() : describe_misuse(app, misuse));
  } catch (...) {
    const Error error = to_error(std::current_exception());
    fmt::print(stderr, "millrace: {}\n", error.describe());
    return error.type == ErrorType::configuration ? bad_usage : work_failed;
  }
  return bad_usage;
}

}  // namespace millrace::cli
