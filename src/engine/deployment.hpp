#pragma once

#include "base/semaphore.hpp"
#include "base/task_group.hpp"
#include "engine/file/load.hpp"
#include "engine/runtime.hpp"

namespace millrace::engine {

/// Reads the file at `path`, and the files that it names from there. Throws if it cannot be read.
Loaded load_file(const std::string& path, LoadOptions options);

/// Keeps a Runtime running what a file on disk says.
class Deployment {
 public:
  Deployment(Host& host, std::string path, LoadOptions options, Duration grace);

  /// `file` was loaded from the path.
  Task<> start(std::shared_ptr<const Definition> file);
  /// Reads the file again, and restarts the pipelines that changed. If it throws, the old ones are still running.
  Task<Runtime::Changes> reload();
  /// The same, for a signal: it logs a failure.
  void reload_soon();
  /// Reloads whenever the file, or one that it names, has changed.
  void watch();
  /// Waits for a reload that is under way, and then stops for good.
  Task<> drain();

  const std::string& path() const { return path_; }
  const LoadOptions& load_options() const { return options_; }
  Runtime& runtime() { return runtime_; }

 private:
  Task<Runtime::Changes> apply(std::shared_ptr<const Definition> file);
  Task<> reload_and_log();
  Task<> watch_files();
  std::string stamp_of_files() const;

  Host& host_;
  std::string path_;
  LoadOptions options_;
  Duration grace_;
  Runtime runtime_;
  Semaphore one_at_a_time_;
  bool stopping_ = false;
  /// Of the files, as they were when they were last read.
  std::string stamp_;
  TaskGroup tasks_;
};

}  // namespace millrace::engine
