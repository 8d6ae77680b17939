#include <fmt/core.h>

#include "aws/credential_document.hpp"
#include "aws/credential_sources.hpp"
#include "net/child_process.hpp"

namespace millrace::aws {
namespace {

/// Enough for a person to approve a login.
constexpr Duration process_timeout = 2min;
constexpr std::size_t most_output_bytes = std::size_t{1} << 20U;

Task<std::string> output_of(net::IoLoop& loop, std::vector<std::string> command) {
  // Its standard error is dropped: such programs have been known to print secrets there.
  net::ChildProcess child(loop,
                          {.command = std::move(command), .capture_errors = true, .max_line_bytes = most_output_bytes});
  child.close_input();
  std::string output;
  while (const std::optional<std::string> line = co_await child.read_line()) {
    output.append(*line).append("\n");
    if (output.size() > most_output_bytes) throw Error(ErrorType::limit, "it printed over 1 MiB");
  }
  const net::ExitStatus status = co_await child.wait();
  if (!status.ok()) throw Error(ErrorType::worker, "it " + status.describe());
  co_return output;
}

}  // namespace

Task<Credentials> fetch_from_process(SourceContext& context, std::vector<std::string> command, std::string source,
                                     std::string fix) {
  std::string output;
  try {
    auto* loop = dynamic_cast<net::IoLoop*>(&context.loop);
    if (loop == nullptr) throw Error(ErrorType::internal, "no program can run on a simulated loop");
    output = co_await with_timeout(*loop, process_timeout, output_of(*loop, std::move(command)), [] {
      return Error(ErrorType::timeout, "it did not finish within " + format_duration(process_timeout));
    });
  } catch (const Error& error) {
    throw Error(ErrorType::auth, fmt::format("{} failed: {}", source, error.message), std::move(fix));
  }
  co_return read_credential_document(output, std::move(source));
}

std::vector<std::string> split_command(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = '\0';
  for (std::size_t index = 0; index < line.size(); ++index) {
    const char character = line[index];
    if (quote == '\0' && (character == ' ' || character == '\t')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const char next = index + 1 < line.size() ? line[index + 1] : '\0';
    if (character == '\\' && next != '\0' && (quote == '\0' || (quote == '"' && (next == '"' || next == '\\')))) {
      words.back() += line[++index];
    } else if (quote == '\0' && (character == '"' || character == '\'')) {
      quote = character;
    } else if (character == quote) {
      quote = '\0';
    } else {
      words.back() += character;
    }
  }
  return words;
}

}  // namespace millrace::aws
