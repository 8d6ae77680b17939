#include "cli/service.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "base/log.hpp"
#include "base/text.hpp"

namespace millrace::cli {
namespace {

constexpr std::string_view usual_console = "127.0.0.1:9325";

std::vector<std::string> log_levels() {
  return {"debug", "info", "warn", "error"};
}

}  // namespace

void ServiceOptions::declare(Command& command) {
  command.option("--data", "DIR", data, "Where the embedded broker keeps its queues");
  command.option("--console", "ADDR", console,
                 fmt::format("Where to serve the console, metrics and health checks, or `off` [{}]", usual_console));
  command.option("--console-host", "NAME", console_hosts, "A host name by which browsers reach the console");
  command.flag("--read-only", read_only, "Let the console look, and change nothing");
  command.option("--summary-every", summary_every, "How often a summary is logged; 0 for never");
  command.choice("--log-level", log_level, log_levels(), "The least that is logged");
  command.choice("--log-format", log_format, {"text", "json"}, "How log lines are written");
}

void ServiceOptions::configure_log() const {
  const std::vector<std::string> levels = log_levels();
  log::configure(static_cast<log::Level>(std::ranges::find(levels, log_level) - levels.begin()),
                 log_format == "json" ? log::Format::json : log::Format::text);
}

admin::OperationsOptions ServiceOptions::operations() const {
  admin::OperationsOptions options{.read_only = read_only, .data_folder = data, .summary_interval = summary_every};
  if (!equal_ignoring_case(console, "off")) {
    options.server = {.address = net::parse_address(console.empty() ? usual_console : console),
                      .any_port_if_taken = console.empty(),
                      .host_names = console_hosts};
  }
  return options;
}

StopRequest::StopRequest(net::IoLoop& loop)
    : changed_(loop), handler_(loop, {SIGTERM, SIGINT}, [this](int signal) { handle(signal); }) {}

void StopRequest::handle(int signal) {
  if (requested_ && signal == SIGINT) {
    log::warn("stopped at once; unfinished messages will come again");
    std::_Exit(work_failed);
  }
  requested_ = true;
  changed_.notify_all();
}

Task<> StopRequest::wait() {
  while (!requested_) co_await changed_.wait();
}

}  // namespace millrace::cli
