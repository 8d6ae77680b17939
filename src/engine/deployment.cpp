#include "engine/deployment.hpp"

#include <sys/stat.h>

#include "base/background_thread.hpp"
#include "base/file.hpp"
#include "base/log.hpp"
#include "base/replace_file.hpp"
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

std::string stamp_of(const std::set<std::string>& paths) {
  std::string stamp;
  for (const std::string& path : paths) stamp += stamp_of(path);
  return stamp;
}

LoadOptions beside(const std::string& path, LoadOptions options) {
  options.folder = std::filesystem::absolute(path).parent_path().string();
  return options;
}

}  // namespace

Loaded load_file(const std::string& path, LoadOptions options) {
  return load(read_file(path), beside(path, std::move(options)));
}

void log_problems(const Problems& problems, const std::string& path) {
  for (const Problem& problem : problems.all()) {
    log::write(problem.severity == Problem::Severity::error ? log::Level::error : log::Level::warn,
               problem.place(path) + problem.text);
  }
}

Deployment::Deployment(Host& host, std::string path, LoadOptions options, Duration grace)
    : host_(host),
      path_(std::move(path)),
      options_(beside(path_, std::move(options))),
      grace_(grace),
      runtime_(host),
      one_at_a_time_(host.loop, 1),
      tasks_(host.loop) {}

Task<> Deployment::start(std::shared_ptr<const Definition> file) {
  const Semaphore::Permit permit = co_await one_at_a_time_.acquire();
  included_files_ = file->included_files;
  stamp_ = stamp_of_files();
  host_.set_reloading(true);
  co_await runtime_.apply(std::move(file), grace_);
  host_.set_reloading(false);
  phase_ = Phase::running;
}

void Deployment::reload_soon() {
  tasks_.spawn(reload_and_log());
}

Task<> Deployment::reload_and_log() {
  // One that is still waiting its turn will read the latest file anyway.
  if (std::exchange(reload_waits_, true)) co_return;
  const Semaphore::Permit permit = co_await one_at_a_time_.acquire();
  reload_waits_ = false;
  if (stopping_) co_return;
  const Result<void> result = co_await attempt(reload());
  if (result.ok()) co_return;
  ++reloads_.failed;
  reloads_.last_failed = true;
  log::write(log::Level::error, "not reloaded, so the pipelines run on as they were. " + result.error().describe());
}

Task<> Deployment::reload() {
  const std::string own_stamp = stamp_of(path_);
  stamp_ = own_stamp + stamp_of(included_files_);
  const std::string text = read_file(path_);
  // More likely than a wish to stop everything is a full disk, or a copy that has only begun.
  if (trim(text).empty() && !runtime_.pipelines().empty()) {
    throw Error(ErrorType::configuration, path_ + " is empty", "To stop every pipeline, write `pipelines: {}`.");
  }
  const std::shared_ptr<const Definition> file = load_and_log(text);
  included_files_ = file->included_files;
  stamp_ = own_stamp + stamp_of(included_files_);
  co_await switch_to(file);
}

std::shared_ptr<const Definition> Deployment::load_and_log(std::string_view text) const {
  const Loaded loaded = load(text, options_);
  log_problems(loaded.problems, path_);
  if (!loaded.definition) throw Error(ErrorType::configuration, path_ + " has errors", "Correct them, and try again.");
  return loaded.definition;
}

Task<Runtime::Changes> Deployment::switch_to(std::shared_ptr<const Definition> file) {
  phase_ = Phase::reloading;
  host_.set_reloading(true);
  Result<Runtime::Changes> result = co_await attempt(runtime_.apply(std::move(file), grace_));
  host_.set_reloading(false);
  phase_ = Phase::running;

  const Runtime::Changes& changes = result.value();
  ++reloads_.succeeded;
  reloads_.last_failed = false;
  const auto list = [](const std::vector<std::string>& names) { return names.empty() ? "none" : join(names, ", "); };
  log::info("reloaded {}: stopped {}; started {}", path_, list(changes.stopped), list(changes.started));
  co_return changes;
}

Task<std::optional<Runtime::Changes>> Deployment::deploy(std::string text, std::string replaced) {
  const Semaphore::Permit permit = co_await one_at_a_time_.acquire();
  if (stopping_) throw Error(ErrorType::cancelled, "Millrace is shutting down");
  const std::shared_ptr<const Definition> file = load_and_log(text);
  if (read_file(path_) != replaced) co_return std::nullopt;

  included_files_ = file->included_files;
  co_await write(std::move(text));
  Result<Runtime::Changes> changes = co_await attempt(switch_to(file));
  if (!changes.ok()) {
    included_files_ = runtime_.file()->included_files;
    co_await write(std::move(replaced));
  }
  co_return std::move(changes.value());
}

Task<> Deployment::write(std::string text) {
  BackgroundThread disk(host_.loop);
  co_await disk.run([this, &text] { replace_file(path_, text); });
  stamp_ = stamp_of_files();
}

std::string Deployment::stamp_of_files() const {
  return stamp_of(path_) + stamp_of(included_files_);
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
