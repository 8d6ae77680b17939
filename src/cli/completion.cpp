#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/command_line.hpp"

namespace millrace::cli {
namespace {

/// Calls `visit` with each command and the words that name it: `millrace queue peek`.
void walk(const Outline& command, const std::string& words,
          const std::function<void(const Outline&, const std::string&)>& visit) {
  visit(command, words);
  for (const Outline& inner : command.commands) walk(inner, words + " " + inner.name, visit);
}

/// For all three shells.
std::string shell_quoted(std::string_view text) {
  return "'" + join(split(text, '\''), R"('\'')") + "'";
}

std::vector<std::string> names_of_commands(const Outline& command) {
  std::vector<std::string> names;
  names.reserve(command.commands.size());
  for (const Outline& inner : command.commands) names.push_back(inner.name);
  return names;
}

/// A `case` pattern for every command but the root.
std::string any_command(const Outline& root) {
  std::vector<std::string> patterns;
  walk(root, root.name, [&](const Outline& command, const std::string& words) {
    if (&command != &root) patterns.push_back(shell_quoted(words));
  });
  return join(patterns, "|");
}

std::string bash_script(const Outline& root) {
  std::string values;
  std::string commands;
  walk(root, root.name, [&](const Outline& command, const std::string& words) {
    std::vector<std::string> flags;
    std::vector<std::string> arguments = names_of_commands(command);
    for (const Outline::Option& option : command.options) {
      if (option.flag.empty()) {
        arguments.insert(arguments.end(), option.choices.begin(), option.choices.end());
        continue;
      }
      flags.push_back(option.flag);
      if (!option.takes_value) continue;
      values += fmt::format("    {}) flags='' words={} ;;\n", shell_quoted(words + " " + option.flag),
                            shell_quoted(join(option.choices, " ")));
    }
    commands += fmt::format("    {}) flags={} words={} ;;\n", shell_quoted(words), shell_quoted(join(flags, " ")),
                            shell_quoted(join(arguments, " ")));
  });
  return fmt::format(R"script(_millrace() {{
  local command=millrace word flags words typed=${{COMP_WORDS[COMP_CWORD]}}
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$command $word" in {}) command+=" $word" ;; esac
  done
  case $command in
{}  esac
  case "$command ${{COMP_WORDS[COMP_CWORD-1]}}" in
{}  esac
  [[ $typed == -* ]] && words=$flags
  COMPREPLY=($(compgen -W "$words" -- "$typed"))
}}
complete -o default -F _millrace millrace
)script",
                     any_command(root), commands, values);
}

std::string zsh_script(const Outline& root) {
  std::string cases;
  walk(root, root.name, [&](const Outline& command, const std::string& words) {
    std::vector<std::string> specs;
    for (const Outline::Option& option : command.options) {
      const std::string action = option.choices.empty() ? "_files" : "(" + join(option.choices, " ") + ")";
      const std::string help = join(split(option.help, ']'), "\\]");
      if (option.flag.empty() && !option.choices.empty()) specs.push_back(shell_quoted(":value:" + action));
      if (option.flag.empty()) continue;
      specs.push_back(
          shell_quoted(fmt::format("*{}[{}]{}", option.flag, help, option.takes_value ? ":value:" + action : "")));
    }
    std::vector<std::string> inner;
    inner.reserve(command.commands.size());
    for (const Outline& one : command.commands) inner.push_back(shell_quoted(one.name + ":" + one.summary));
    cases += fmt::format("    {})\n      commands=({})\n      options=({}) ;;\n", shell_quoted(words), join(inner, " "),
                         join(specs, " "));
  });
  return fmt::format(R"script(#compdef millrace
_millrace() {{
  local command=millrace
  local -a commands options
  while ((CURRENT > 2)); do
    case "$command $words[2]" in
      {}) command+=" $words[2]"; shift words; ((CURRENT--)) ;;
      *) break ;;
    esac
  done
  case $command in
{}  esac
  if (($#commands)) && [[ $PREFIX != -* ]]; then
    _describe command commands
  else
    _arguments $options '*:file:_files'
  fi
}}
if [[ $funcstack[1] == _millrace ]]; then _millrace "$@"; else compdef _millrace millrace; fi
)script",
                     any_command(root), cases);
}

std::string fish_script(const Outline& root) {
  std::string lines;
  std::vector<std::string> all;
  walk(root, root.name, [&](const Outline& command, const std::string& words) {
    all.push_back(shell_quoted(words));
    const std::string start = fmt::format("complete -c millrace -n '__millrace_is {}'", words);
    for (const Outline& inner : command.commands) {
      lines += fmt::format("{} -f -a {} -d {}\n", start, inner.name, shell_quoted(inner.summary));
    }
    for (const Outline::Option& option : command.options) {
      if (option.flag.empty() && option.choices.empty()) continue;
      lines += start;
      if (!option.flag.empty()) lines += " -l " + option.flag.substr(2) + (option.takes_value ? " -r" : "");
      if (!option.choices.empty()) lines += " -f -a " + shell_quoted(join(option.choices, " "));
      lines += " -d " + shell_quoted(option.help) + "\n";
    }
  });
  return fmt::format(R"script(function __millrace_is
  set -l command millrace
  for word in (commandline -opc)[2..-1]
    contains -- "$command $word" {}; and set command "$command $word"
  end
  test "$command" = "$argv"
end
{})script",
                     join(all, " "), lines);
}

struct CompletionOptions {
  void declare(Command& command) {
    command.choice("SHELL", shell, {"bash", "zsh", "fish"}, "The shell to write for");
    program = [command] { return command.program_outline(); };
  }

  std::string shell = "bash";
  std::function<Outline()> program;
};

ExitStatus print_completion(const CompletionOptions& options) {
  const auto script = options.shell == "bash" ? bash_script : (options.shell == "zsh" ? zsh_script : fish_script);
  fmt::print("{}", script(options.program()));
  return success;
}

}  // namespace

void add_completion(Command& root) {
  root.add("completion", "Print a script that has a shell complete commands and options", print_completion);
}

}  // namespace millrace::cli
