#pragma once

#include "base/semaphore.hpp"
#include "base/task_group.hpp"
#include "engine/file/load.hpp"
#include "engine/runtime.hpp"

namespace millrace::engine {

/// Reads the file at `path`, and the files that it names from there. Throws if it cannot be read.
Loaded load_file(const std::string& path, LoadOptions options);
void log_problems(const Problems& problems, const std::string& path);

/// Keeps a Runtime running what a file on disk says.
class Deployment {
 public:
  enum class Phase { starting, running, reloading, stopping };

  struct Reloads {
    std::uint64_t succeeded = 0;
    std::uint64_t failed = 0;
    /// What runs is not what is on disk.
    bool last_failed = false;
  };

  Deployment(Host& host, std::string path, LoadOptions options, Duration grace);

  /// `file` was loaded from the path.
  Task<> start(std::shared_ptr<const Definition> file);
  /// Reads the file again, and restarts the pipelines that changed. If that fails it is logged, and the old ones run
  /// on.
  void reload_soon();
  /// Reloads whenever the file, or one that it names, has changed.
  void watch();
  /// Writes `text` to the file and runs it. Gives nothing if the file does not hold `replaced` any more. Unless it
  /// succeeds, the old text is on disk and the old pipelines are running.
  Task<std::optional<Runtime::Changes>> deploy(std::string text, std::string replaced);
  /// Waits for a reload that is under way, and then stops for good.
  Task<> drain();

  const std::string& path() const { return path_; }
  /// For a text that is to stand in the file's place.
  const LoadOptions& load_options() const { return options_; }
  Host& host() { return host_; }
  Runtime& runtime() { return runtime_; }
  Phase phase() const { return stopping_ ? Phase::stopping : phase_; }
  const Reloads& reloads() const { return reloads_; }
  /// False once the file, or one that it names, has changed and has not been reloaded.
  bool runs_what_is_on_disk() const { return !reloads_.last_failed && stamp_ == stamp_of_files(); }

 private:
  Task<> reload_and_log();
  Task<> reload();
  std::shared_ptr<const Definition> load_and_log(std::string_view text) const;
  Task<Runtime::Changes> switch_to(std::shared_ptr<const Definition> file);
  Task<> write(std::string text);
  Task<> watch_files();
  std::string stamp_of_files() const;

  Host& host_;
  std::string path_;
  LoadOptions options_;
  Duration grace_;
  Runtime runtime_;
  Semaphore one_at_a_time_;
  Phase phase_ = Phase::starting;
  bool stopping_ = false;
  bool reload_waits_ = false;
  Reloads reloads_;
  /// Of the files, as they were when they were last read.
  std::string stamp_;
  std::set<std::string> included_files_;
  TaskGroup tasks_;
};

}  // namespace millrace::engine
