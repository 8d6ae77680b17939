#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace CLI {
class App;
}

namespace millrace::cli {

enum ExitStatus { success = 0, work_failed = 1, bad_usage = 2 };

/// What a command takes, for shell completion.
struct Outline {
  struct Option {
    /// `--data`; empty for an argument by position.
    std::string flag;
    std::string help;
    bool takes_value = false;
    std::vector<std::string> choices;
  };

  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::vector<Outline> commands;
};

/// A command and its options. It keeps CLI11, which is slow to compile, in one source file.
/// What a variable holds beforehand is its option's default.
class Command {
 public:
  explicit Command(CLI::App& app) : app_(&app) {}

  Command subcommand(const std::string& name, const std::string& summary);
  /// A required one, by position.
  void argument(const std::string& name, std::string& to, const std::string& help);
  void flag(const std::string& name, bool& to, const std::string& help);
  /// A `name` with no dashes is an optional argument, by position. `placeholder` stands for the value in the help.
  void option(const std::string& name, const std::string& placeholder, std::string& to, const std::string& help);
  void option(const std::string& name, const std::string& placeholder, std::vector<std::string>& to,
              const std::string& help);
  void option(const std::string& name, const std::string& placeholder, int& to, const std::string& help);
  void option(const std::string& name, Duration& to, const std::string& help);
  void choice(const std::string& name, std::string& to, const std::vector<std::string>& choices,
              const std::string& help);

  /// Of the whole program that this command is part of.
  Outline program_outline() const;

  /// `Options` has `declare(Command&)`, and `run` does the work. What that throws is printed, and ends the program
  /// with `bad_usage` if it is a configuration Error and else with `work_failed`.
  template <class Options>
  void add(const std::string& name, const std::string& summary, ExitStatus (*run)(const Options&)) {
    const auto options = std::make_shared<Options>();
    Command command = subcommand(name, summary);
    options->declare(command);
    command.on_run([options, run] { return run(*options); });
  }

 private:
  void on_run(std::function<ExitStatus()> run);

  CLI::App* app_;
};

/// Has `declare` add the commands, and runs the one that the arguments choose.
int run_command_line(int argc, char** argv, const std::function<void(Command&)>& declare);

}  // namespace millrace::cli
