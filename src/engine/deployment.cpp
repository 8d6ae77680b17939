#include "engine/deployment.hpp"

#include <sys/stat.h>

#include "base/file.hpp"
#include "base/log.hpp"
#include "base/text.hpp"

namespace millrace::engine {
namespace {

constexpr Duration watch_interval = 250ms;

/// Through any link, since that is how Kubernetes swaps a mounted file.
std::string stamp_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return "missing;";
  return fmt::format("{} {} {}.{};", status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

}  // namespace

Loaded load_file(const std::string& path, LoadOptions options) {
  options.folder = std::filesystem::absolute(path).parent_path().string();
  return load(read_file(path), options);
}

Deployment::Deployment(Host& host, std::string path, LoadOptions options, Duration grace)
    : host_(host),
      path_(std::move(path)),
      options_(std::move(options)),
      grace_(grace),
      runtime_(host),
      one_at_a_time_(host.loop, 1),
      tasks_(host.loop) {}

Task<> Deployment::start(std::shared_ptr<const Definition> file) {
  const Semaphore::Permit permit = co_await one_at_a_time_.acquire();
  co_await apply(std::move(file));
  stamp_ = stamp_of_files();
}

Task<Runtime::Changes> Deployment::apply(std::shared_ptr<const Definition> file) {
  host_.set_reloading(true);
  Result<Runtime::Changes> changes = co_await attempt(runtime_.apply(std::move(file), grace_));
  host_.set_reloading(false);
  co_return std::move(changes.value());
}

Task<Runtime::Changes> Deployment::reload() {
  const Semaphore::Permit permit = co_await one_at_a_time_.acquire();
  if (stopping_) throw Error(ErrorType::cancelled, "Millrace is shutting down");
  stamp_ = stamp_of_files();
  const Loaded loaded = load_file(path_, options_);
  for (const Problem& problem : loaded.problems.all()) {
    log::write(problem.severity == Problem::Severity::error ? log::Level::error : log::Level::warn,
               problem.describe(path_));
  }
  if (!loaded.definition)
    throw Error(ErrorType::configuration, path_ + " has errors", "Correct them, and reload again.");

  const Runtime::Changes changes = co_await apply(loaded.definition);
  const auto list = [](const std::vector<std::string>& names) { return names.empty() ? "none" : join(names, ", "); };
  log::info("reloaded {}: stopped {}; started {}", path_, list(changes.stopped), list(changes.started));
  co_return changes;
}

Task<> Deployment::reload_and_log() {
  const Result<Runtime::Changes> result = co_await attempt(reload());
  if (result.ok() || stopping_) co_return;
  log::write(log::Level::error, "not reloaded, so the pipelines run on as they were. " + result.error().describe());
}

void Deployment::reload_soon() {
  tasks_.spawn(reload_and_log());
}

std::string Deployment::stamp_of_files() const {
  std::string stamp = stamp_of(path_);
  for (const std::string& included : runtime_.file()->included_files) stamp += stamp_of(included);
  return stamp;
}

void Deployment::watch() {
  tasks_.spawn(watch_files());
}

Task<> Deployment::watch_files() {
  for (std::string last_seen = stamp_; !stopping_;) {
    co_await Sleep(host_.loop, watch_interval);
    // An editor may be halfway through saving, so a change counts once it has stood still.
    const std::string seen = stamp_of_files();
    if (std::exchange(last_seen, seen) == seen && seen != stamp_) co_await reload_and_log();
  }
}

Task<> Deployment::drain() {
  stopping_ = true;
  const Time deadline = host_.loop.now() + grace_;
  const Semaphore::Permit permit = co_await one_at_a_time_.acquire();
  co_await runtime_.drain(std::max<Duration>(deadline - host_.loop.now(), 0s));
}

}  // namespace millrace::engine
