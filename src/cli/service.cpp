#include "cli/service.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "base/log.hpp"

namespace millrace::cli {
namespace {

std::vector<std::string> log_levels() {
  return {"debug", "info", "warn", "error"};
}

}  // namespace

void ServiceOptions::declare(Command& command) {
  command.option("--data", "DIR", data, "Where the embedded broker keeps its queues");
  command.option("--console", "ADDR", console, "Where to serve the console, metrics and health checks, or `off`");
  command.choice("--log-level", log_level, log_levels(), "The least that is logged");
  command.choice("--log-format", log_format, {"text", "json"}, "How log lines are written");
}

void ServiceOptions::configure_log() const {
  const std::vector<std::string> levels = log_levels();
  log::configure(static_cast<log::Level>(std::ranges::find(levels, log_level) - levels.begin()),
                 log_format == "json" ? log::Format::json : log::Format::text);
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
